/**
 * The hash of each built-in oracle that a release had wrong, with that of its correction.
 * The change is ours, not the experimenter's, so a registration stands through it.
 */
export const CORRECTED_ORACLES: Readonly<Record<string, string>> = {
  "4fea5a3626b0d1ed": "cf711ab22d13dc51",
  "7fc720cfcc25c519": "6ac80912758a2ad4",
};
