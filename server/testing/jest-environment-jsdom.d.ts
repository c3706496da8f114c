// The part of this optional peer that is used, which is the same in Jest 29 and 30.
declare module "jest-environment-jsdom" {
  export class TestEnvironment {
    global: typeof globalThis;
    setup(): Promise<void>;
    teardown(): Promise<void>;
    exportConditions(): string[];
  }
}
