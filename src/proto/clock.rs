//! A time that never runs backwards and counts sleep.

pub type Millis = u64;

/// How far the two clocks may part between readings before that counts as a jump. Some browsers
/// round each to 100 ms.
const JUMP: i64 = 200;

/// The wall clock counts sleep but can be set back; the monotonic one cannot, but stops during
/// sleep on some systems. This follows whichever is ahead, so evidence never looks too young.
#[derive(Default)]
pub struct Clock {
    now: i64,
    /// Both clocks at the last reading, and at time 0.
    last: Option<[i64; 2]>,
    origin: [i64; 2],
}

impl Clock {
    /// The milliseconds since the first call.
    pub fn read(&mut self, wall: i64, monotonic: i64) -> Millis {
        let last = self.last.replace([wall, monotonic]);
        let [by_wall, by_monotonic] = last.map_or([0, 0], |last| [wall - last[0], monotonic - last[1]]);
        if last.is_none() || by_monotonic < 0 || (by_wall - by_monotonic).abs() > JUMP {
            self.now += by_wall.max(by_monotonic).max(0);
            self.origin = [wall - self.now, monotonic - self.now];
        }
        // Adding up the larger step of each reading would add up the rounding too.
        self.now = self.now.max(wall - self.origin[0]).max(monotonic - self.origin[1]);
        self.now.unsigned_abs()
    }
}
