"""Writes the tables of columns in docs/reference/weather.md."""

# The page explains these columns once, so each shares the row of the value that it describes.
COMPANIONS = ("quality code", "too little to measure", "how many observations are in that mean")


def weather_table(columns):
    rows = []
    for column in columns:
        declared = f"`{column.name}:{column.type}`"
        if column.doc in COMPANIONS:
            rows[-1][0] += f", {declared}"
        else:
            rows.append([declared, column.doc])
    lines = [f"| {declared} | {doc} |" for declared, doc in rows]
    return "\n".join(["| columns | meaning |", "|---|---|", *lines, ""])
