import { StateEffect, StateField, type Extension, type Transaction } from "@codemirror/state";

/** A piece of editor state that the page sets, and that `afterEdit` keeps in step with the text. */
export function slot<T>(
  initial: T,
  afterEdit: (value: T, transaction: Transaction) => T = (value) => value,
  provide?: (field: StateField<T>) => Extension,
) {
  const set = StateEffect.define<T>();
  const field = StateField.define<T>({
    create: () => initial,
    update(old, transaction) {
      let value = transaction.docChanged ? afterEdit(old, transaction) : old;
      for (const effect of transaction.effects) if (effect.is(set)) value = effect.value;
      return value;
    },
    provide,
  });
  return { set, field };
}
