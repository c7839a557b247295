// A small grid that runs on any labelled dataset, to start from.

export const EXAMPLE_GRID = `title = "Which method sorts best?"
`;
