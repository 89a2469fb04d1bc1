// Sphinx scores a page by the best single word of the query, so pages that have any one word in any heading all tie.
// Here a hit also gains for each word of the query that is in its own title. The other weights are Sphinx's own.
var Scorer = {
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
  wordInTitle: 10,

  score([, title, , , score]) {
    const stemmer = new Stemmer();
    const stemsOf = (text) =>
      (text.toLowerCase().match(/\p{L}+/gu) ?? [])
        .filter((word) => !stopwords.has(word))
        .map((word) => stemmer.stemWord(word));
    const inTitle = new Set(stemsOf(title));
    const query = new URLSearchParams(location.search).get("q") ?? "";
    return score + Scorer.wordInTitle * stemsOf(query).filter((stem) => inTitle.has(stem)).length;
  },
};
