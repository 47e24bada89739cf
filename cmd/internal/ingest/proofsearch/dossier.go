package proofsearch

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	"github.com/mathclaim/mcl/object"
)

// A dossier is the Markdown export of an episode.
type dossier struct {
	episode, banner, text, statement string
	proof, lesson                    string
	environment, importsHash         string
	imports                          []string
	redacted                         bool
	trust                            []object.Property
	attempts                         []event
}

const (
	rootGoal   = "**Root goal (formal):** `"
	trustTable = "| Proof soundness"
)

var (
	episodeRow = regexp.MustCompile("(?m)^\\| episode .*\n.*\n\\| `([^`]+)`")
	lessonLine = regexp.MustCompile(`(?m)last lesson: (.+)$`)
	// The last cell is a symbol and a word; an escaped bar may stand in the one before it.
	attemptRow = regexp.MustCompile("(?m)^\\| \\d+ \\| `[^`]*` \\| (\\w+) \\| .* \\| [^|a-z]*([a-z_]*)[^|]*\\|$")
	// A banner is in capitals, and may have two parts.
	bannerPart = regexp.MustCompile(`^[^\p{Ll}—]*[A-Z]{3}[^\p{Ll}—]* — `)
)

func between(text, opener, closer string) string {
	_, rest, _ := strings.Cut(text, opener)
	inner, _, _ := strings.Cut(rest, closer)
	return inner
}

func parseDossier(text string) (*dossier, error) {
	heading, _, found := strings.Cut(text, rootGoal)
	row := episodeRow.FindStringSubmatch(text)
	if !found || row == nil {
		return nil, errors.New("the dossier lacks its root goal or its episode table")
	}
	d := &dossier{episode: row[1]}
	heading, _, _ = strings.Cut(heading, "\n> This proof establishes")
	d.text = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(heading), "#"))
	for part := bannerPart.FindString(d.text); part != "" && (d.banner == "" || strings.Contains(part, "FIDELITY")); part = bannerPart.FindString(d.text) {
		d.banner, d.text = d.banner+part, d.text[len(part):]
	}
	d.statement = strings.TrimSuffix(strings.TrimRight(between(text, rootGoal, trustTable), " \n"), "`")
	if rows := strings.Split(between(text, trustTable, "\n\n"), "\n"); len(rows) >= 3 {
		if cells := strings.Split(rows[2], "|"); len(cells) >= 5 {
			d.trust = ingest.Properties("proof_soundness", ingest.OneLine(cells[1]), "statement_fidelity", ingest.OneLine(cells[2]),
				"canonical_promotion", ingest.OneLine(cells[3]), "training_eligibility", ingest.OneLine(cells[4]))
		}
	}
	if proof := between(between(text, "\n## The proof, assembled", "\n## How it went"), "```lean\n", "\n```"); proof != "" {
		d.proof = strings.TrimRight(proof, "\n") + "\n"
	}
	for _, m := range lessonLine.FindAllStringSubmatch(between(text, "\n## Proof tree", "\n## "), -1) {
		d.lesson = m[1]
	}
	for _, m := range attemptRow.FindAllStringSubmatch(between(text, "\n## How it went", "\n## "), -1) {
		attempt := event{kind: "action", payload: m[0]}
		attempt.step.Action.Type, attempt.step.Disposition = m[1], m[2]
		if strings.HasPrefix(m[2], "kernel_") {
			attempt.step.Outcome = m[2]
		}
		d.attempts = append(d.attempts, attempt)
	}
	context := between(text, "\n## Verification context", "\n## ")
	d.environment, d.importsHash = between(context, "**Environment hash:** `", "`"), between(context, "**Import manifest hash:** `", "`")
	d.redacted = strings.Contains(context, "**proof_body_redacted:** true")
	if manifest := between(context, "**Import manifest:** `", "`"); manifest != "" {
		if err := json.Unmarshal([]byte(manifest), &d.imports); err != nil {
			return nil, errors.New("the import manifest is not a JSON array of names")
		}
		return d, checkImports(d.imports, cmp.Or(d.importsHash, importsHash(d.imports)))
	}
	return d, nil
}

// outcome reads the banner, for an episode that no manifest or summary describes.
func (d *dossier) outcome() string {
	for _, outcome := range []string{"KERNEL-VERIFIED", "CERTIFIED", "REFUTED", "GAVE UP", "BUDGET EXHAUSTED", "TIMEOUT"} {
		if strings.Contains(d.banner, outcome) {
			return strings.ToUpper(ingest.Key(outcome))
		}
	}
	return ""
}

func importsHash(imports []string) string {
	items := make([]any, len(imports))
	for i, module := range imports {
		items[i] = module
	}
	return canon.Hash(items)
}

func checkImports(imports []string, stated string) error {
	return ingest.CheckHash("import_manifest_hash", stated, importsHash(imports))
}

// statementHash covers the statement as a JSON string, quotes included.
func statementHash(statement string) string { return canon.Hash(statement) }
