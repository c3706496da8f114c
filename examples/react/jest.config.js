export default {
  testEnvironment: "kubetide/jest",
  transform: { "\\.tsx?$": "./jest-transform.cjs" },
};
