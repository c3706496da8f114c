// The types of a watch of a kind from `kubetide/kinds`. Nothing here exists at run time.

/** A resource's name that also tells TypeScript the type of its objects. At run time it is the string. */
export type Kind<T> = string & { readonly "~object": T };

/**
 * As the type of `this`, it rules out an overload unless `K` names a type of object. So a resource that is `any`,
 * or only `null`, keeps the loose type.
 */
export type IfKind<K extends Kind<unknown>> = unknown extends K["~object"] ? never : unknown;

/** What a watch of the kind `K` holds, with the options `select: S` and `as: A`. */
export type Watched<K, S = undefined, A = undefined> =
  K extends Kind<infer T>
    ? [S] extends [undefined]
      ? "metadata" extends A
        ? Keep<T, Identity | ["metadata"]>
        : T
      : Keep<T, Identity | Names<NonNullable<S>[number & keyof NonNullable<S>]>>
    : never;

type Identity = ["apiVersion" | "kind"] | ["metadata", "name" | "namespace" | "uid" | "resourceVersion"];

/** The names along each path. A name that is not known until run time is `string`. */
type Names<P> = P extends string
  ? JoinLabelKey<Split<Unwrap<P>>>
  : P extends readonly [string, ...string[]]
    ? [...P]
    : [string];

type Unwrap<P extends string> = P extends ` ${infer R}` | `${infer R} ` | `{${infer R}}`
  ? Unwrap<R>
  : P extends `$${infer R}`
    ? R
    : P;

/** Reads a path as `parsePath` does, a character at a time. */
type Split<P extends string, Name extends string = "", Done extends string[] = []> = string extends P
  ? [...Done, string]
  : P extends `\\${infer Character}${infer Rest}`
    ? Split<Rest, `${Name}${Character}`, Done>
    : P extends `.${infer Rest}` | `[*]${infer Rest}`
      ? Split<Rest, "", Add<Done, Name>>
      : P extends `['${infer Key}']${infer Rest}` | `["${infer Key}"]${infer Rest}`
        ? Split<Rest, "", [...Add<Done, Name>, Key]>
        : P extends `${infer Character}${infer Rest}`
          ? Split<Rest, `${Name}${Character}`, Done>
          : Add<Done, Name>;

type Add<Done extends string[], Name extends string> = Name extends "" ? Done : [...Done, Name];

/** All that follows `metadata.labels` is one key. */
type JoinLabelKey<N> = N extends [
  "metadata",
  infer Map extends "labels" | "annotations",
  infer A extends string,
  infer B extends string,
  ...infer Rest,
]
  ? JoinLabelKey<["metadata", Map, `${A}.${B}`, ...Rest]>
  : N extends [infer First, ...infer Rest]
    ? [First, ...JoinLabelKey<Rest>]
    : [];

/** The parts of `T` that lie on the paths `P`. Paths run through arrays. */
type Keep<T, P> = [] extends P
  ? T
  : T extends readonly (infer Element)[]
    ? Keep<Element, P>[]
    : T extends object
      ? Merge<
          { [K in Certain<T, P>]: Member<T, P, K> } & {
            [K in Exclude<Named<T, P>, Certain<T, P>>]?: Member<T, P, K>;
          }
        >
      : T;

type Member<T, P, K extends keyof T> = Keep<Exclude<T[K], undefined>, Below<P, K>>;

/** The members of `T` at which a path starts. */
type Named<T, P> = P extends [infer Name, ...unknown[]] ? Name & keyof T : never;

/** What is left of the paths that go through the member `K`. Below a name that is not known, none is known. */
type Below<P, K> = P extends [infer Name, ...infer Rest]
  ? string extends Name
    ? [string]
    : K extends Name
      ? Rest
      : never
  : never;

/**
 * The members that are always there. One that holds nothing selected is left out, so it must be required in `T`
 * and also be selected whole, be an array, or hold such a member.
 */
type Certain<T, P, K extends keyof T = Named<T, Known<P>>> = K extends unknown
  ? string extends keyof T
    ? K extends Declared<T>
      ? CertainMember<T, Below<Known<P>, K>, K>
      : never
    : CertainMember<T, Below<Known<P>, K>, K>
  : never;

type CertainMember<T, P, K extends keyof T> = undefined extends T[K]
  ? never
  : [] extends P
    ? K
    : T[K] extends readonly unknown[]
      ? K
      : [Certain<T[K], P>] extends [never]
        ? never
        : K;

type Known<P> = P extends [infer Name, ...unknown[]] ? (string extends Name ? never : P) : never;

/** The members of `T`, without its index signature. */
type Declared<T> = keyof { [K in keyof T as string extends K ? never : K]: unknown };

/** One object type in place of an intersection, which is also what an editor then shows. */
type Merge<T> = { [K in keyof T]: T[K] } & {};
