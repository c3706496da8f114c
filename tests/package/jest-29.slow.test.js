// The oldest Jest and React that kubetide supports.
import { before } from "node:test";
import { testJest } from "./jest.js";
import { createProject, pack } from "./project.js";

const PACKAGES = [
  "jest@29.7.0",
  "jest-environment-jsdom@29.7.0",
  "react@18.3.1",
  "react-dom@18.3.1",
  "@testing-library/react@16",
];

let project;
before(async () => {
  project = await createProject("jest", ["--prefer-offline", (await pack()).path, ...PACKAGES]);
});

testJest(() => project);
