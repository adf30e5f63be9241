/** A setting that can't be saved. The message reads on from the field's name, and quotes no secret. */
export class InvalidSetting extends Error {
  constructor(
    readonly field: string,
    advice: string,
  ) {
    super(advice);
  }
}
