/** About the time from choosing a target with the eye to clicking it. */
export const AIMING_MS = 800;

/** Something to click, by what it says and where it is on the screen. */
export interface Target {
  label: string;
  box: { left: number; top: number; right: number; bottom: number };
}

/** What was on the screen a moment ago, and so may be what a click is meant for. */
export class RecentTargets {
  private seen: { target: Target; time: number }[] = [];

  /** Says, for each target of the new layout, how many milliseconds a click on it may be meant for another. */
  replace(before: Target[], after: Target[], now: number): number[] {
    this.seen = this.seen.filter(({ time }) => now - time < AIMING_MS);
    this.seen.push(...before.map((target) => ({ target, time: now })));
    return after.map((target) => {
      if (before.some((old) => isSame(old, target))) return 0;
      const displaced = this.seen.filter((old) => old.target.label !== target.label && overlap(old.target, target));
      return Math.max(0, ...displaced.map(({ time }) => time + AIMING_MS - now));
    });
  }
}

function isSame(a: Target, b: Target): boolean {
  return a.label === b.label && a.box.top === b.box.top && a.box.left === b.box.left;
}

function overlap({ box: a }: Target, { box: b }: Target): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}
