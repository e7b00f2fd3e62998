// What a user works on, and how it is recognised when it comes back from storage or from a link.

export interface Draft {
  name: string;
  spec: string;
  input: string;
  /** The values of the `param`s that were moved. */
  settings: Record<string, string>;
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** Throws if the text is not a draft's JSON. */
export function parseDraft(json: string): Draft {
  const value: unknown = JSON.parse(json);
  if (!isObject(value)) throw new Error("it holds no spec");
  const { name, spec, input, settings } = value;
  if (typeof name !== "string" || typeof spec !== "string" || typeof input !== "string" || !isObject(settings)) {
    throw new Error("it holds no spec");
  }
  const texts = Object.entries(settings).map(([param, setting]) => [param, String(setting)]);
  return { name: name.slice(0, 80), spec, input, settings: Object.fromEntries(texts) };
}
