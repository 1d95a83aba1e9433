"""What can go wrong. Each message says where, what, and how to mend it."""


class Error(Exception):
    """The base of all of Tilery's exceptions."""

    __module__ = "tilery"


class CompileError(Error):
    """A model cannot be compiled, or not with these options."""

    __module__ = "tilery"


class LoadError(Error):
    """A module, its parameters or a snapshot is damaged, or does not fit the others or this machine."""

    __module__ = "tilery"


class InputError(Error, ValueError):
    """The names, types or shapes of a call's inputs are not the function's. Nothing has run."""

    __module__ = "tilery"


class RunError(Error, RuntimeError):
    """A function failed while it ran, as on an index that is out of range. The model stays usable."""

    __module__ = "tilery"


class InternalError(Error):
    """A fault in Tilery, not in its input."""

    __module__ = "tilery"
