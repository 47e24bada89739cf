// Package comparator writes proofs as Lake projects that Lean's comparator can check without mcl.
package comparator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/mathclaim/mcl/cmd/internal/export"
	format "github.com/mathclaim/mcl/cmd/internal/ingest/comparator"
	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// codeNothingToExport means that the release holds nothing that this format can carry.
const codeNothingToExport = "nothing_to_export"

// A parcel is the files of one claim's package.
type parcel struct {
	claim *export.Claim
	files map[string][]byte
}

// Export writes a package for each proved claim, or for those named. A single package fills the folder itself.
func Export(ctx context.Context, r *export.Release, folder *export.Folder, names []string) error {
	var parcels []parcel
	unseen := slices.Clone(names)
	err := r.EachClaim(ctx, func(claim *export.Claim) error {
		if claim.Head.Retracted || len(names) > 0 && !slices.Contains(names, claim.Name) {
			return nil
		}
		unseen = slices.DeleteFunc(unseen, func(name string) bool { return name == claim.Name })
		files, lack, err := pack(r, claim)
		if files != nil {
			parcels = append(parcels, parcel{claim, files})
		} else if len(names) > 0 || claim.Verification.Checked() {
			folder.Notef("%s has no package: %s", claim.Name, lack)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case len(unseen) > 0:
		return object.Errorf(object.BadInput, object.CodeNotFound, "the release has no claim %s", unseen[0]).WithRemedy("`mcl release notes` lists its claims")
	case len(parcels) == 0:
		return object.Errorf(object.No, codeNothingToExport, "%s", strings.Join(append([]string{"no claim has a proof that can stand as a comparator package"}, folder.Notes...), "; ")).
			WithRemedy("release a claim whose statement and proof are files that import only pinned libraries")
	}
	folder.Counts["packages"] = len(parcels)
	for _, p := range parcels {
		dir := "."
		if len(parcels) > 1 {
			dir = folder.Stem("packages", p.claim.Name, p.claim.Entity.String())
		}
		for _, name := range slices.Sorted(maps.Keys(p.files)) {
			if err := folder.WriteFile(path.Join(dir, name), p.files[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

// pack prefers a statement that is reviewed. If it makes no package, it says what is lacking.
func pack(r *export.Release, claim *export.Claim) (files map[string][]byte, lack string, err error) {
	lack = "it has no proof that counts and assumes nothing; a refutation proves another statement"
	for _, reviewed := range []bool{true, false} {
		for _, statement := range claim.Statements {
			if statement.Fidelity == verify.FidelityRejected || (statement.Fidelity == verify.Verified) != reviewed {
				continue
			}
			for _, proof := range export.Settled(&statement, false) {
				if len(proof.Check.Lemmas) > 0 {
					lack = "its proof imports stored lemmas, so no one Lean file holds it; `mcl export lean4export` writes it whole"
					continue
				}
				var lean sources
				if lean, lack, err = sourcesOf(r, statement.Body, proof.Check); err != nil {
					return nil, "", err
				} else if lack == "" {
					files, err = filesOf(r, claim, &statement, proof, lean)
					return files, "", err
				}
			}
		}
	}
	return nil, lack, nil
}

type lakefile struct {
	Name           string   `toml:"name"`
	DefaultTargets []string `toml:"defaultTargets"`
	// UsesCache stays false, so that built modules are where Comparator and Restate.lean read them.
	UsesCache bool          `toml:"enableArtifactCache"`
	Options   [][2]string   `toml:"leanOptions"`
	Requires  []requirement `toml:"require,omitempty"`
	Libraries []library     `toml:"lean_lib"`
}

type requirement struct {
	Name     string `toml:"name"`
	Git      string `toml:"git"`
	Revision string `toml:"rev"`
	SubDir   string `toml:"subDir,omitempty"`
}

type library struct {
	Name  string   `toml:"name"`
	Needs []string `toml:"needs,omitempty"`
}

// lakefileOf builds the files as the judge read them.
func lakefileOf(environment *object.Environment, restated bool) lakefile {
	project := lakefile{
		Name: "challenge", DefaultTargets: []string{challengeModule, solutionModule}, Options: [][2]string{{"Elab.async", "false"}},
		Libraries: []library{{Name: challengeModule}, {Name: solutionModule}},
	}
	if restated {
		project.Libraries[1].Needs = []string{"+" + challengeModule + ":olean", "+" + proofModule + ":olean"}
		project.Libraries = append(project.Libraries, library{Name: proofModule})
	}
	for _, option := range environment.Options {
		project.Options = append(project.Options, [2]string{"weak." + option.Name, option.Value})
	}
	for _, d := range environment.Dependencies {
		project.Requires = append(project.Requires, requirement{d.Name, d.URL, d.Revision, d.SubDir})
	}
	return project
}

// A summary ties a package to its release. It is the publisher's word, and no comparator has run.
type summary struct {
	format.Subject
	export.Origin
	StatementHash string              `json:"statement_hash"`
	Evidence      object.CID          `json:"evidence"`
	Fidelity      verify.Fidelity     `json:"fidelity"`
	Verification  verify.Verification `json:"verification"`
	Axioms        []string            `json:"axioms"`
	Environment   *object.Environment `json:"environment"`
	// Files holds the SHA-256 of each input. What is said here holds only while they match.
	Files map[string]string `json:"files"`
}

func filesOf(r *export.Release, claim *export.Claim, statement *verify.Statement, proof export.Evidence, lean sources) (map[string][]byte, error) {
	environment, err := object.Load[*object.Environment](r, proof.Environment)
	if err != nil {
		return nil, err
	}
	if loose := environment.Unpinned(); len(loose) > 0 {
		return nil, object.Errorf(object.No, string(verify.BlockUnpinned), "%s rests on %s, which is not pinned", claim.Name, loose[0].Name).
			WithRemedy("pin it and release again, or choose other claims with --claim")
	}
	license, err := verify.License(r, claim.Head)
	if err != nil {
		return nil, err
	}
	restated := lean.modules[proofModule] != nil
	project := lakefileOf(environment, restated)
	s := summary{
		Subject: format.Subject{Claim: claim.Name, Text: claim.Claim.Text, Theorem: proof.Check.Theorem, License: license}, Origin: r.Origin,
		StatementHash: statement.StatementHash, Evidence: proof.Record.CID, Fidelity: statement.Fidelity, Verification: statement.Verification,
		Axioms: []string{}, Environment: environment, Files: map[string]string{},
	}
	for _, axiom := range proof.Check.Axioms {
		s.Axioms = append(s.Axioms, axiom.Name)
	}
	permitted := slices.DeleteFunc(object.StandardAxioms(), func(axiom string) bool { return !slices.Contains(r.Policy.Axioms, axiom) })
	config := format.Config{Challenge: challengeModule, Solution: solutionModule, Theorems: []string{lean.theorem}, Axioms: permitted}
	if restated {
		s.Proof = proofModule
	}
	files := map[string][]byte{"lean-toolchain": []byte("leanprover/lean4:v" + environment.LeanVersion + "\n")}
	for module, source := range lean.modules {
		files[format.FileOf(module)] = source
	}
	var failures [5]error
	files["lake-manifest.json"], failures[4] = lake.Manifest(project.Name, environment.Dependencies)
	files["config.json"], failures[0] = indented(config)
	files["lakefile.toml"], failures[1] = toml.Marshal(project)
	for name, content := range files {
		s.Files[name] = fmt.Sprintf("%x", sha256.Sum256(content))
	}
	files[format.SummaryFile], failures[2] = indented(s)
	files["formalization.yaml"], failures[3] = selfReport(r, claim, s, statement.Head, proof.Record)
	return files, cmp.Or(failures[:]...)
}

func indented(value any) ([]byte, error) {
	text, err := json.MarshalIndent(value, "", "  ")
	return append(text, '\n'), err
}

// selfReport writes what version 0.4 of formalization.yaml requires.
func selfReport(r *export.Release, claim *export.Claim, s summary, written ...object.Record) ([]byte, error) {
	type source struct{ Title string }
	type method struct{ Method string }
	var report struct {
		Version string
		Project struct {
			Name    string
			Authors []string
			License string
		}
		Sources    []source
		Automation struct{ Methods []method }
		Review     struct{ Status string }
	}
	report.Version, report.Project.Name, report.Project.License = "v0.4", s.Claim, cmp.Or(s.License, "NOASSERTION")
	report.Review.Status = "the fidelity of the statement is " + string(s.Fidelity)
	for _, version := range written {
		report.Project.Authors = export.Distinct(append(report.Project.Authors, export.Credit(version.Version)))
		how := method{cmp.Or(map[object.ActorKind]string{object.Model: "agent", object.Process: "other"}[version.Actor.Kind], "manual")}
		if !slices.Contains(report.Automation.Methods, how) {
			report.Automation.Methods = append(report.Automation.Methods, how)
		}
	}
	cited, err := r.Sources(claim)
	if err != nil {
		return nil, err
	}
	for _, head := range cited {
		if body, err := export.Read[*object.Source](r, head.Body); err != nil {
			return nil, err
		} else if body != nil {
			report.Sources = append(report.Sources, source{body.Title})
		}
	}
	if len(report.Sources) == 0 {
		report.Sources = []source{{"The claim " + s.Claim + " of the release " + s.Tag}}
	}
	return yaml.Marshal(report)
}
