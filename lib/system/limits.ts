/** Far above any real amount of dollars or time, and low enough to survive arithmetic and JSON. */
export const MOST_AMOUNT = 1e12;
/** Of lanes, and of a job array's elements. It is Slurm's default limit. */
export const MOST_JOBS = 1000;
