//! A time that never runs backwards and counts sleep.

pub type Millis = u64;

/// How far the two clocks may drift apart before that counts as a jump.
const JUMP: i64 = 1000;

/// The wall clock counts sleep but can be set back; the monotonic one cannot, but stops during
/// sleep on some systems. This follows whichever is ahead, so evidence never looks too young.
#[derive(Default)]
pub struct Clock {
    now: i64,
    shifts: Option<[i64; 2]>,
}

impl Clock {
    /// The milliseconds since the first call.
    pub fn read(&mut self, wall: i64, monotonic: i64) -> Millis {
        let [wall_shift, monotonic_shift] = self.shifts.get_or_insert([-wall, -monotonic]);
        self.now = self.now.max(wall + *wall_shift).max(monotonic + *monotonic_shift);
        for (reading, shift) in [(wall, wall_shift), (monotonic, monotonic_shift)] {
            if reading + *shift < self.now - JUMP {
                *shift = self.now - reading;
            }
        }
        self.now.unsigned_abs()
    }
}
