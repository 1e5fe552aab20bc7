//! A paper's claim, and the checks that decide it.

use std::fmt;

pub(super) struct Claim {
    /// The claim in our words.
    pub(super) text: &'static str,
    pub(super) checks: Vec<Check>,
    /// What the checks take for granted that the paper does not say.
    pub(super) assumptions: String,
}

pub(super) struct Check {
    pub(super) passed: bool,
    /// The test and the numbers that it was made on.
    evidence: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Holds,
    Partly,
    Fails,
}

impl Claim {
    pub(super) fn new(text: &'static str) -> Self {
        Self { text, checks: Vec::new(), assumptions: String::new() }
    }

    pub(super) fn check(mut self, passed: bool, evidence: String) -> Self {
        self.checks.push(Check { passed, evidence });
        self
    }

    /// Makes the same check for each of several cases.
    pub(super) fn check_each<T>(
        self,
        cases: impl IntoIterator<Item = T>,
        check: impl Fn(T) -> (bool, String),
    ) -> Self {
        cases
            .into_iter()
            .map(check)
            .fold(self, |claim, (passed, evidence)| claim.check(passed, evidence))
    }

    pub(super) fn assuming(self, assumptions: &str) -> Self {
        Self { assumptions: assumptions.to_owned(), ..self }
    }

    pub(super) fn verdict(&self) -> Verdict {
        match self.checks.iter().filter(|check| check.passed).count() {
            0 => Verdict::Fails,
            passed if passed == self.checks.len() => Verdict::Holds,
            _ => Verdict::Partly,
        }
    }

    pub(super) fn evidence(&self) -> String {
        self.checks.iter().map(Check::to_string).collect::<Vec<_>>().join(" ")
    }
}

impl fmt::Display for Check {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}.", if self.passed { "Passes" } else { "Does not pass" }, self.evidence)
    }
}

impl Verdict {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Partly => "partly",
            Self::Fails => "fails",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_passed_checks_make_a_claim_hold() {
        let verdict = |results: &[bool]| {
            Claim::new("").check_each(results, |&passed| (passed, String::new())).verdict()
        };
        assert_eq!(verdict(&[true, true]), Verdict::Holds);
        assert_eq!(verdict(&[true, false]), Verdict::Partly);
        assert_eq!(verdict(&[false]), Verdict::Fails);
        assert_eq!(verdict(&[]), Verdict::Fails);
    }
}
