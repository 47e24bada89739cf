// Package comparator reads the packages that Lean's comparator checks: a trusted
// challenge, an untrusted solution, and a configuration that names the theorems.
package comparator

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

const name = "comparator"

// Format reads each theorem as a claim. The challenge is its statement, and the solution a proof that is offered.
var Format = ingest.Format{Name: name, Holds: "comparator configurations", Units: []string{"claims"}, Read: read}

// A Config is the comparator's configuration.
type Config struct {
	Challenge   string   `json:"challenge_module"`
	Solution    string   `json:"solution_module"`
	Theorems    []string `json:"theorem_names"`
	Definitions []string `json:"definition_names,omitempty"`
	Axioms      []string `json:"permitted_axioms"`
	Nanoda      bool     `json:"enable_nanoda"`
}

// ParseConfig reads a configuration, and ignores the keys that it does not know.
func ParseConfig(text string) (Config, error) {
	var config Config
	if err := json.Unmarshal(plaintext.Decode([]byte(text)), &config); err != nil {
		return config, object.Invalidf("the configuration is not valid: %w", err).WithRemedy("correct its JSON")
	}
	if config.Challenge == "" || config.Solution == "" || len(config.Theorems) == 0 {
		return config, object.Invalidf("the configuration lacks challenge_module, solution_module or theorem_names").WithRemedy("add what is missing")
	}
	return config, nil
}

// Written returns the theorems' names as the challenge writes them, without what `private` adds.
func (c Config) Written() []string {
	names := make([]string, len(c.Theorems))
	for i, theorem := range c.Theorems {
		names[i] = strings.TrimPrefix(theorem, "_private."+c.Challenge+".0.")
	}
	return names
}

// FileOf returns the file of a module, from the package's folder.
func FileOf(module string) string { return lake.PathOf(module) + ".lean" }

// SummaryFile is where an exported package says what it is a package of.
const SummaryFile = "verification.json"

// A Subject is the part of that file that names the claim.
type Subject struct {
	Claim   string `json:"claim"`
	Text    string `json:"text"`
	Theorem string `json:"theorem"`
	License string `json:"license,omitempty"`
	// Proof is the module that holds the proof as it was written, if the solution only restates it.
	Proof string `json:"proof,omitempty"`
}

func read(in *ingest.Input) error {
	return in.Each([]string{".json"}, func(file string) error {
		if in.File == "" && !in.Holds(file, "challenge_module") {
			return nil
		}
		text, err := in.Text(file)
		if err != nil {
			return err
		}
		config, err := ParseConfig(text)
		if err != nil {
			return err
		}
		return readPackage(in, file, config)
	})
}

// source looks for a module from the configuration's folder upwards.
func source(in *ingest.Input, config, module string) (file, text string, err error) {
	for dir := path.Dir(config); ; dir = path.Dir(dir) {
		if file = path.Join(dir, FileOf(module)); in.Has(file) {
			text, err = in.Text(file)
			return file, text, err
		} else if dir == "." {
			return "", "", nil
		}
	}
}

func readPackage(in *ingest.Input, file string, config Config) error {
	challengeFile, challenge, err := source(in, file, config.Challenge)
	if err != nil {
		return err
	} else if strings.TrimSpace(challenge) == "" {
		return object.Invalidf("the challenge %s is missing or empty", FileOf(config.Challenge)).WithRemedy("import the folder that holds the whole Lake project")
	}
	var subject Subject
	if summary := path.Join(path.Dir(file), SummaryFile); in.Has(summary) {
		if text, err := in.Text(summary); err != nil || json.Unmarshal([]byte(text), &subject) != nil {
			subject = Subject{} // Other tools write other things under that name.
		}
	}
	offered := cmp.Or(subject.Proof, config.Solution)
	_, solution, err := source(in, file, offered)
	if err != nil {
		return err
	} else if solution == "" {
		in.Warn(ingest.Place{File: file}, "there is no solution %s, so no proof is offered", FileOf(offered))
	}
	for _, theorem := range config.Written() {
		known := subject
		if known.Theorem != theorem {
			known = Subject{}
		}
		claimName := cmp.Or(known.Claim, theorem)
		r := ingest.NewRecord(name, claimName, ingest.Place{File: file})
		r.License, r.OtherFiles = known.License, []string{challengeFile}
		claim := &object.Claim{Text: known.Text}
		if known.Text == "" {
			claim.Text = "The theorem " + theorem + ", as " + config.Challenge + " states it."
			claim.Normalization = []string{"the package gives only the Lean statement"}
		}
		r.Main(claimName, claim)
		statement := r.Statement("statement", &object.Formalization{
			Source: r.Keep(challenge), Theorem: theorem, Answers: config.Definitions, Needs: "the Lake project of its comparator package",
		})
		if solution != "" && config.Solution != config.Challenge {
			r.Report("solution", statement, &object.Report{
				By: "the comparator package", Label: "solution given", Proof: r.Keep(solution),
				Properties: ingest.Properties("permitted_axioms", strings.Join(config.Axioms, ", ")),
			})
		}
		r.Counts["claims"]++
		in.Add(r)
	}
	return nil
}
