/** A setting can't be saved. The message is worded to follow the field's name, and quotes no secret. */
export class InvalidSetting extends Error {
  constructor(
    readonly field: string,
    advice: string,
  ) {
    super(advice);
  }
}
