//! The McKay-Miller-Širáň graphs behind Slim Fly, over the finite field of q elements.

fn least_factor(number: usize) -> usize {
    (2..=number.isqrt()).find(|factor| number.is_multiple_of(*factor)).unwrap_or(number)
}

pub(super) fn is_order(q: usize) -> bool {
    q > 2 && least_factor(q).pow(q.ilog(least_factor(q))) == q
}

/// An element is a polynomial, written as the digits of a number in base `prime`.
fn add(prime: usize, a: usize, b: usize) -> usize {
    if a == 0 || b == 0 {
        a + b
    } else {
        (a + b) % prime + prime * add(prime, a / prime, b / prime)
    }
}

/// The powers of x, under the first rule for x^degree by which they reach every element but 0.
fn powers(prime: usize, q: usize) -> Vec<usize> {
    let under = |rule: usize| {
        let times_x = move |&it: &usize| {
            Some((0..it * prime / q).fold(it * prime % q, |sum, _| add(prime, sum, rule)))
        };
        std::iter::successors(Some(1), times_x).take(q).collect::<Vec<_>>()
    };
    let is_primitive =
        |powers: &Vec<usize>| powers[1..].iter().position(|&it| it == 1) == Some(q - 2);
    (1..q).map(under).find(is_primitive).unwrap_or_default()
}

/// Switch (side, x, y) has the number `(side * q + x) * q + y`.
pub(super) fn links(q: usize) -> Vec<[usize; 2]> {
    let prime = least_factor(q);
    let (powers, mut logarithms) = (powers(prime, q), vec![0; q]);
    (0..q - 1).for_each(|exponent| logarithms[powers[exponent]] = exponent);
    let times = |a: usize, b: usize| {
        if a == 0 || b == 0 { 0 } else { powers[(logarithms[a] + logarithms[b]) % (q - 1)] }
    };
    // The first side steps by these powers, and the second by the next ones. Both sets hold each step's opposite.
    let exponents: Vec<usize> = match q % 4 {
        3 => (0..q / 2).step_by(2).chain((q / 2..q - 1).step_by(2)).collect(),
        _ => (0..q - 1).step_by(2).collect(),
    };
    let mut links = Vec::new();
    for (x, y) in (0..q * q).map(|number| (number / q, number % q)) {
        for side in 0..2 {
            let others = exponents.iter().map(|exponent| add(prime, y, powers[exponent + side]));
            links.extend(
                others
                    .filter(|&other| y < other)
                    .map(|other| [y, other].map(|it| (side * q + x) * q + it)),
            );
        }
        links.extend((0..q).map(|at| [at * q + add(prime, times(x, at), y), (q + x) * q + y]));
    }
    links
}
