// A small grid to start from. It runs on any dataset that has labels.

export const EXAMPLE_GRID = `title = "Which recipe and method sort best?"

# Cells are scored on the dataset's labels. To use a metadata field instead, name it:
# truth = "ok"

[[block]]
recipe.name = ["default", "tfidf"]
clustering = { name = ["spectral", "kmeans"], k = [5, 10, 20] }
`;
