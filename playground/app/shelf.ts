// The user's drafts, kept in the browser. Each has a key of its own, so two tabs never write over each other.

import { type Draft, parseDraft } from "./draft";

const DRAFT = "mazec-draft:";
const LAST = "mazec-last";

export interface Kept {
  id: string;
  draft: Draft;
}

/** The newest first. A browser may refuse storage altogether, and then there are none. */
export function keptDrafts(): Kept[] {
  try {
    const ids = Object.keys(localStorage).flatMap((key) => (key.startsWith(DRAFT) ? key.slice(DRAFT.length) : []));
    return ids.toSorted().toReversed().flatMap(keptDraft);
  } catch {
    return [];
  }
}

function keptDraft(id: string): Kept[] {
  try {
    return [{ id, draft: parseDraft(localStorage.getItem(DRAFT + id) ?? "") }];
  } catch {
    return [];
  }
}

/** It begins with the time, so that ids sort by age. */
export const newId = (): string => `${new Date().toISOString()} ${Math.random().toString(36).slice(2)}`;

export const madeAt = (id: string): Date => new Date(id.split(" ")[0]);

/** The draft that was edited last, in any tab. */
export function lastDraft(): Kept | undefined {
  const drafts = keptDrafts();
  return drafts.length === 0 ? undefined : (drafts.find(({ id }) => id === localStorage.getItem(LAST)) ?? drafts[0]);
}

/**
 * Stores a draft in place of `before`, and returns its id. If another tab has changed that one since, both are kept.
 *
 * Throws if the browser refuses.
 */
export function keep(draft: Draft, before: Kept | null): string {
  const stored = before && localStorage.getItem(DRAFT + before.id);
  const id = before && (stored === null || stored === JSON.stringify(before.draft)) ? before.id : newId();
  localStorage.setItem(DRAFT + id, JSON.stringify(draft));
  localStorage.setItem(LAST, id);
  return id;
}

export const discard = (id: string): void => localStorage.removeItem(DRAFT + id);
