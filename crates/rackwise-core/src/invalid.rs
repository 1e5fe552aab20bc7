//! The error that every model has: a value that cannot work, and what would.

/// A parameter that is out of range.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause}; {remedy}")]
pub struct Invalid {
    /// What is wrong.
    pub cause: String,
    /// What to use instead.
    pub remedy: String,
}

/// Short ways to make any error that can hold an [`Invalid`].
pub trait Refuse: From<Invalid> {
    /// The error with this cause and remedy.
    fn parameters(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Invalid { cause: cause.into(), remedy: remedy.into() }.into()
    }

    /// Fails with it unless `valid`.
    #[inline]
    fn unless(valid: bool, cause: &str, remedy: &str) -> Result<(), Self> {
        if valid { Ok(()) } else { Err(Self::parameters(cause, remedy)) }
    }

    /// Fails unless `valid`, saying that `what` is out of range and should be `range`.
    #[inline]
    fn in_range(valid: bool, what: &str, range: &str) -> Result<(), Self> {
        if valid {
            Ok(())
        } else {
            Err(Self::parameters(format!("{what} is out of range"), format!("give {range}")))
        }
    }
}

impl<E: From<Invalid>> Refuse for E {}
