// The page's tabs, and the tables of config.toml that each one shows.
import { addAgent, addBudget, addProvider } from "./adding.js";

const has = (rows, table) => rows.some(({ key }) => key.startsWith(`${table}.`));

export const GROUPS = [
  {
    id: "models",
    label: "Models",
    about: "The providers, their tiers, and which one is asked first.",
    tables: ["providers", "agent"],
    add: { label: "Add a provider", open: addProvider },
    lacking: (rows) => !has(rows, "providers") && ["No model is set up", "Add a provider, and the agent can answer at once."],
  },
  {
    id: "agents",
    label: "Agents",
    about: "Named agents, and the rules that choose among them.",
    tables: ["agents", "routing", "spawning"],
    add: { label: "Add an agent", open: addAgent },
    lacking: (rows) => !has(rows, "agents") && ["One agent answers everything", "Add an agent to give some messages another persona, model or list of skills."],
  },
  { id: "limits", label: "Limits", about: "Autonomy, rates, queues and time.", tables: ["autonomy", "gateway", "lanes", "skills", "goals"] },
  {
    id: "budgets",
    label: "Budgets",
    about: "Caps on spending. One that is not set is no cap.",
    tables: ["budget"],
    add: { label: "Add a person’s budget", open: addBudget },
  },
  { id: "access", label: "Access", about: "Who may talk in each channel, and what members and hooks may use.", tables: ["channels", "roles", "hooks"] },
  { id: "fixed", label: "Needs a restart", about: "These are read at the start. Change them in config.toml, and restart the replicas.", tables: [] },
];

export function groupOf({ key, live }) {
  return (live && GROUPS.find(({ tables }) => tables.includes(key.split(".")[0]))) || GROUPS.at(-1);
}
