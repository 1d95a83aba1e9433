//! An ahead-of-time compiler and small runtime for machine-learning models.
