//! Internal to Tilery, with no stable API: the registry, the phases and constant evaluation.
