package acceptance

// A requirement is one item of the definition of done for version 1.0.0.
type requirement struct {
	id, text string
	// shownBy names the scenarios that must all pass.
	shownBy []string
	// elsewhere says why an installed program cannot check it, and what does.
	elsewhere string
}

func shown(id, text string, scenarios ...string) requirement {
	return requirement{id: id, text: text, shownBy: scenarios}
}

func elsewhere(id, text, why string) requirement {
	return requirement{id: id, text: text, elsewhere: why}
}

var pilots = []string{"pilot-a", "pilot-b", "pilot-c", "pilot-d"}

func requirements() []requirement {
	var adversarial []string
	for _, scenario := range adversarialCases {
		adversarial = append(adversarial, scenario.name)
	}
	return []requirement{
		elsewhere("operation.build", "The source builds on Windows and in Linux CI", "it needs the source and both systems; the ci workflow does it"),
		shown("operation.init", "init makes a store that works", "operation"),
		shown("operation.doctor", "doctor finds the installation healthy", "operation"),
		shown("operation.one-path", "MCP and the CLI give the same answers", "operation"),
		shown("operation.restart", "A restart keeps what was committed and finishes its jobs", "crash"),

		shown("lifecycle.entities", "Every kind of entity can be recorded and released", pilots...),
		shown("lifecycle.formalizations", "A claim can have several statements", "pilot-a", "weakened"),
		shown("lifecycle.review", "Fidelity review decides what it should", "pilot-a", "set-proved", "changed-hypothesis"),
		shown("lifecycle.outcomes", "Claims end refuted, repaired, proved or open", "pilot-a", "bad-witness", "search-misses"),
		shown("lifecycle.derived", "Status is derived, and no one can set it", "set-proved"),
		shown("lifecycle.promotion", "A checked lemma can be promoted and found", "pilot-b"),

		shown("verification.pinned", "Checks run in pinned environments", "unpinned"),
		shown("verification.exact", "Evidence holds for one exact statement", "changed-hypothesis", "weakened"),
		shown("verification.policy", "Holes, unsafe code and axioms are held to policy", "sorry", "custom-axiom"),
		shown("verification.replay", "Replay works, and says what was only reported", "store-removed"),
		shown("verification.project", "A bound claim stands as its project does at one commit", "pilot-e"),
		shown("verification.no-lean", "A self-contained release replays with no Lean", "pilot-e"),
		elsewhere("verification.retained", "Publication CI keeps its evidence", "it needs a hosted runner; the release workflow keeps this report and its packs"),

		shown("search.modes", "Search by name, text, graph, declaration and failure works", "pilot-b", "pilot-d", "duplicate"),
		shown("search.context", "A context is the same every time, and names its sources", "pilot-b"),
		shown("search.reuse", "An agent of another campaign finds and reuses a result", "pilot-b"),

		shown("pedagogy.prerequisites", "Hard prerequisites differ from soft ones", "hard-cycle"),
		shown("pedagogy.units", "Every required kind of learning unit can be recorded", "curriculum"),
		shown("pedagogy.paths", "A learner can ask for a route", "pilot-a", "pilot-b", "pilot-d"),
		shown("pedagogy.crosswalks", "A crosswalk keeps its source and licence", "curriculum"),

		shown("release.complete", "A release is whole, hashed, licensed and held to policy", "pilot-c", "one-byte", "unpinned"),
		shown("release.portable", "A release verifies with no store", append([]string{"store-removed"}, pilots...)...),
		shown("release.corpora", "MathCorpus and MCIP can be exported", "pilot-c"),
		shown("release.training", "Training tasks are exported in splits, and pass the judge", "pilot-a", "pilot-b", "pilot-d"),
		shown("release.closed", "A public export refuses what is restricted or unpinned", "restricted", "unpinned"),

		shown("migration.trust", "Legacy records gain no trust by being imported", "pilot-d"),
		shown("migration.history", "Their IDs and failed attempts are kept", "pilot-d"),
		shown("migration.pilots", "All four pilots run, the real BH formalization among them", append([]string{scenarioBH}, pilots...)...),

		elsewhere("quality.ci", "CI passes", "it needs the source; .ci/run does it"),
		shown("quality.adversarial", "Every adversarial case passes", adversarial...),
		shown("quality.backup", "A backup can be restored", "operation"),
		shown("quality.migrate", "migrate knows the current format and refuses a newer one", "operation"),
		shown("quality.errors", "Errors and logs are structured", "operation"),
		elsewhere("quality.placeholders", "No required action is a placeholder", "only reading the source can show it"),
		elsewhere("quality.loose-ends", "No critical path is unfinished or needs the database edited by hand", "only reading the source can show it"),
		elsewhere("quality.docs", "The manuals are complete", "a person must judge it"),
		elsewhere("quality.tagged", "A candidate is built, replayed and tagged 1.0.0", "the version stays below 1.0.0 while any item is unchecked"),
	}
}
