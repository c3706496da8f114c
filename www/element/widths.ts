import type { Field } from "../ui/fields.js";

/** How much a column matters when there is too little room. The highest is never moved off the screen. */
const ESSENTIAL = 3;
/** No column is cut below this many ems, times its weight, while scrolling sideways is a way out. */
const LEAST_EMS = 11;
/** A column that must be scrolled to is cut at this many. */
const OFF_SCREEN_EMS = 32;

export interface Claim {
  /** The pixels in which all its text fits. */
  readonly want: number;
  readonly importance: number;
  /** Its share of the room, among the columns that are cut. */
  readonly weight: number;
  /** Whether it gets exactly `want`. */
  readonly fixed: boolean;
}

export interface Allotment {
  readonly widths: readonly number[];
  /** The columns' positions from left to right. */
  readonly order: readonly number[];
}

function standing({ name, verdict, wide, drawnOnly }: Field): Pick<Claim, "importance" | "weight"> {
  // A row's actions are of no use when cut, so they give up room last.
  if (drawnOnly) return { importance: ESSENTIAL, weight: 4 };
  if (verdict) return { importance: ESSENTIAL, weight: 1.6 };
  if (wide) return { importance: 0, weight: 1 };
  if (/^message$/i.test(name)) return { importance: ESSENTIAL, weight: 2.5 };
  if (/^name$/i.test(name)) return { importance: ESSENTIAL, weight: 1.6 };
  if (/^(reason|object)$/i.test(name)) return { importance: 2, weight: 1.3 };
  return { importance: name === "Namespace" ? 1 : 0, weight: 1 };
}

export const claimOf = (field: Field, want: number, fixed: boolean): Claim => ({
  want,
  fixed,
  ...standing(field),
});

const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);
const cutTo = (level: number, { want, weight, fixed }: Claim): number =>
  fixed ? want : Math.min(want, level * weight);
const widthAt = (level: number, claims: readonly Claim[]): number => sum(claims.map((c) => cutTo(level, c)));

/** Fills the room exactly: spare room is spread over all, and a lack is taken from the longest. */
function share(claims: readonly Claim[], room: number): number[] {
  const wanted = sum(claims.map(({ want }) => want));
  if (wanted <= room) {
    const stretch = 1 + (room - wanted) / sum(claims.map(({ want, fixed }) => (fixed ? 0 : want)));
    return claims.map(({ want, fixed }) => (fixed ? want : want * stretch));
  }
  let [low, high] = [0, room];
  while (high - low > 0.1) {
    const level = (low + high) / 2;
    if (widthAt(level, claims) > room) high = level;
    else low = level;
  }
  return claims.map((claim) => cutTo(low, claim));
}

/**
 * Shares `room` pixels among the columns. If they cannot all fit, the table scrolls sideways, and columns
 * that would push an essential one off the screen move behind it.
 */
export function allot(claims: readonly Claim[], room: number, em: number): Allotment {
  const overflows = (some: readonly Claim[]): boolean => widthAt(LEAST_EMS * em, some) > room;
  const onScreen = [...claims];
  const lastEssential = claims.findLastIndex(({ importance }) => importance === ESSENTIAL);
  const worth = (claim: Claim): number => (claims.indexOf(claim) > lastEssential ? -1 : claim.importance);
  const leastFirst = claims.toReversed().sort((a, b) => worth(a) - worth(b));
  for (const claim of leastFirst) {
    if (!overflows(onScreen) || onScreen.length === 1 || claim.importance === ESSENTIAL) break;
    onScreen.splice(onScreen.indexOf(claim), 1);
  }
  const offScreen = claims.filter((claim) => !onScreen.includes(claim));
  // With more to come, spare room shows the start of it.
  const wanted = sum(onScreen.map(({ want }) => want));
  const shares = share(onScreen, offScreen.length ? Math.min(room, wanted) : room);
  return {
    widths: claims.map((claim) =>
      Math.floor(shares[onScreen.indexOf(claim)] ?? Math.min(claim.want, OFF_SCREEN_EMS * em)),
    ),
    order: [...onScreen, ...offScreen].map((claim) => claims.indexOf(claim)),
  };
}
