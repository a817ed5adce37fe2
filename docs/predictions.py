# %% [markdown]
# # Are a model's false cuts really false?
#
# Only top-level headings count as boundaries, so a cut on a subsection's heading is scored as false,
# though the author began a topic there too. This script asks how often each model does that. Open it
# as a notebook in an editor that knows `# %%` cells, or run it:
#
#     cargo xtask predictions smoke > predictions.csv
#     python docs/predictions.py

# %%
import pandas as pd

# Names stay text, even a document called "007" or "NA". The probabilities were 32-bit numbers.
gaps = pd.read_csv(
    "predictions.csv",
    dtype={"seed": "string", "document": "string", "probability": "float32", "level": "Int64"},
    keep_default_na=False,
    na_values={"probability": [""], "level": [""]},
)
gaps["place"] = "inside a section"
gaps.loc[gaps["level"].notna(), "place"] = "on a subheading"
gaps.loc[gaps["reference"] == 1, "place"] = "on a boundary"

# A test set without subheadings has nothing to say here.
datasets = gaps.loc[gaps["place"] == "on a subheading", "dataset"].unique()
gaps = gaps[gaps["dataset"].isin(datasets)]
if gaps.empty:
    raise SystemExit("No test set of this experiment has subheadings.")

# %% [markdown]
# ## Where do the false cuts fall?
#
# A model that cannot see subsections puts its false cuts on them no more often than chance would.

# %%
not_boundaries = gaps[gaps["reference"] == 0]
not_boundaries = not_boundaries.assign(on_subheading=not_boundaries["level"].notna())
chance = not_boundaries["on_subheading"].mean()
false_cuts = not_boundaries[not_boundaries["predicted"] == 1]
by_row = false_cuts.groupby("row").agg(
    false_cuts=("gap", "size"), on_a_subheading=("on_subheading", "mean")
)

print(f"Of the gaps that are no boundary, {chance:.1%} have a subheading. Of the false cuts:")
print(by_row.sort_values("on_a_subheading", ascending=False).round(3).to_string())

# %% [markdown]
# ## What does the model know, whatever its threshold?
#
# If it sees subsections, their mean probability lies between the other two.

# %%
means = gaps.pivot_table(index="row", columns="place", values="probability", aggfunc="mean")
print("\nMean probability of a cut:")
print(means.round(3).to_string())
