//! Reads the format that `src/store/delta.rs` defines.

pub fn expand(template: &str, mut delta: &str) -> String {
    fn number(delta: &mut &str) -> usize {
        let end = delta.bytes().position(|digit| digit < b']').unwrap();
        let high = delta[..end].bytes().fold(0, |high, digit| high * 32 + usize::from(digit - b']'));
        let low = usize::from(delta.as_bytes()[end] - b'#');
        *delta = &delta[end + 1..];
        high * 56 + low
    }
    let (mut json, mut from) = (String::new(), 0);
    while !delta.is_empty() {
        let literal = number(&mut delta);
        json += &delta[..literal];
        delta = &delta[literal..];
        if !delta.is_empty() {
            let (length, distance) = (number(&mut delta), number(&mut delta));
            from = if distance % 2 == 0 {
                from + literal + distance / 2
            } else {
                from + literal - distance.div_ceil(2)
            };
            json += &template[from..from + length];
            from += length;
        }
    }
    json
}
