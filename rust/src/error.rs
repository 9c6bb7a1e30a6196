//! Why a computation gave no result.

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    /// The caller's mistake, in one line that is fit to show to a user.
    Input(String),
    Cancelled,
}

pub type Result<T> = std::result::Result<T, Error>;

/// Returns an [`Error::Input`] with the formatted message unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::Input(format!($($message)+)).into());
        }
    };
}
