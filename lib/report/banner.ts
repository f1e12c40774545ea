export const REHEARSAL_BANNER = "REHEARSAL: a scripted model made these runs. " +
  "Nothing was spent, and nothing here measures a real model or workflow.";
