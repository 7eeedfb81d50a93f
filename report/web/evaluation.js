// The calls against the known classes.

const PLOTS = {
  sweep: ["Choosing a threshold", "A higher threshold gives fewer calls, and surer ones."],
  reliability: [
    "Can the confidences be trusted?",
    "On the diagonal, a confidence of 0.8 is right 80% of the time.",
  ],
};

pages.set("evaluation", {
  title: "Evaluation",
  offered: () => overview.labelled,
  async show() {
    const result = await source.evaluation();
    if (!result) throw new Error("No protein here has a known class.");
    const share = (value) => `${(100 * value).toFixed(1)}%`;
    const plot = ([name, svg]) => {
      const [title, meaning] = PLOTS[name];
      return panel(
        title,
        note(meaning),
        h("img", { alt: title, src: `data:image/svg+xml,${encodeURIComponent(svg)}` }),
      );
    };
    const line = (each) => [
      link("proteins", { class: each.class }, classLabel(each.class)),
      ...[each.true, each.predicted, each.correct].map(count),
      each.predicted ? share(each.hP) : "–",
      each.true ? share(each.hR) : "–",
    ];
    const commonest = [...result.classes].sort((left, right) => right.true - left.true);
    return h(
      ".page",
      {},
      note(
        `The calls against the known classes of ${counted(result.proteins, "protein")}, counting each class with its ancestors. If the rules were learned from these proteins, the figures flatter them.`,
      ),
      h(
        ".figures",
        {},
        figure(share(result.hP), "precision: called classes that are right"),
        figure(share(result.hR), "recall: known classes that are called"),
        figure(share(result.hF), "F-score"),
        figure(share(result.prediction_rate), "of the proteins get a call"),
      ),
      h(".plots", {}, Object.entries(result.plots).map(plot)),
      panel(
        "By class",
        table(
          ["Class", "#Known", "#Called", "#Right", "#Precision", "#Recall"],
          commonest.map(line),
        ),
      ),
    );
  },
});
