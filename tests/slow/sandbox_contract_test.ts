import { needing } from "../support/needs.ts";
import { sandboxContract } from "../support/sandbox_contract.ts";

sandboxContract("this machine's sandbox", { needs: needing("sandbox"), place: () => ({}) });
