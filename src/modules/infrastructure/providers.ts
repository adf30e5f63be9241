// The classes in src/kafka, src/mongo and the like know nothing of Nest, so factories provide them. Nest does not check
// a factory's `inject` list against its parameters. With these functions, wrong wiring does not compile.
import type { FactoryProvider, InjectionToken, Type } from '@nestjs/common';

/** An injection token for a value that has no class of its own. `valueType` exists only for the compiler. */
type ValueToken<T> = symbol & { readonly valueType: T };
type Token<T> = Type<T> | ValueToken<T>;
/** A token for each item of a tuple, or for each field of an object. */
type TokensFor<T> = { [Key in keyof T]: Token<T[Key]> };

export function token<T>(name: string): ValueToken<T> {
  return Symbol(name) as ValueToken<T>;
}

/** Provides an instance of `type`, with the values of `inject` as its constructor's arguments. */
export function provideClass<T, Args extends unknown[]>(
  type: new (...args: Args) => T,
  inject: NoInfer<TokensFor<Args>>,
): FactoryProvider<T> {
  return { provide: type, useFactory: (...args: Args) => new type(...args), inject: inject as InjectionToken[] };
}

/** Provides what `create` returns, when it is called with the values of `inject`. */
export function provideValue<T, Args extends unknown[]>(
  provide: Token<T>,
  inject: [...TokensFor<Args>],
  create: (...args: Args) => NoInfer<T> | Promise<NoInfer<T>>,
): FactoryProvider {
  return { provide, useFactory: create, inject };
}

/** Provides an object that has the value of a token in each field. */
export function provideObject<T>(provide: ValueToken<T>, fields: NoInfer<TokensFor<T>>): FactoryProvider {
  const names = Object.keys(fields);
  return {
    provide,
    useFactory: (...values: unknown[]) => Object.fromEntries(names.map((name, index) => [name, values[index]])),
    inject: Object.values(fields),
  };
}
