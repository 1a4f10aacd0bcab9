// Everything that a page draws with, from one place.
export * from "./buttons.js";
export * from "./dialogs.js";
export * from "./fields.js";
export * from "./icons.js";
export * from "./layout.js";
export * from "./route.js";
export * from "./table.js";
export * from "./toast.js";
export * from "./waiting.js";
