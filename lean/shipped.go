package lean

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// The files in a checker's scratch folder.
const (
	exportFile = "export.ndjson"
	configFile = "config.json"
)

// shipped is the allowlist of the checkers in a toolchain's bin folder. A policy
// can name one, but never a path or an argument.
var shipped = []struct {
	name object.KernelName
	args []string
	// standardOnly marks one that refuses any axiom beyond the standard three.
	standardOnly bool
}{
	{name: object.KernelLean4Lean, args: []string{"--import", exportFile}},
	{name: object.KernelNanoda, args: []string{configFile}},
	{name: object.KernelConLeche, args: []string{exportFile}, standardOnly: true},
	{name: object.KernelConRon, args: []string{exportFile}, standardOnly: true},
}

// A run is a program of the toolchain, to be run in the sandbox among some files.
type run struct {
	Program string      `json:"program"`
	Args    []string    `json:"args"`
	Files   [][2]string `json:"files"` // name and text
}

// askShipped has each checker that is asked for read the theorem with all that it rests on.
func (j *Judge) askShipped(ctx context.Context, c checked, r Replay) (answers []object.KernelAnswer, err error) {
	axioms := object.StandardAxioms()
	for _, used := range c.Axioms {
		if !slices.Contains(axioms, used.Name) {
			axioms = append(axioms, used.Name)
		}
	}
	var closure []byte
	for _, checker := range shipped {
		if !j.kernels.asks(checker.name) {
			continue
		}
		program := r.Env.Toolchain.program(string(checker.name))
		answer := object.KernelAnswer{Name: checker.name, Version: r.Env.Toolchain.Version, Result: object.Undecided}
		switch {
		case !exists(program):
			answer.Detail = fmt.Sprintf("Lean %s has no %s; Lean ships it from 4.35 on", r.Env.Toolchain.Version, checker.name)
		case checker.standardOnly && len(axioms) > len(object.StandardAxioms()):
			answer.Detail = "it takes only the three standard axioms"
		default:
			if closure == nil {
				closure, err = j.Closure(ctx, r.Env, r.Terms, r.Theorem, r.Limits)
			}
			if err == nil {
				files := [][2]string{{exportFile, string(closure)}, {configFile, nanodaConfig(axioms)}}
				answer.Result, answer.Detail, err = j.runChecker(ctx, r.Env, run{program, checker.args, files}, r.Limits)
			}
			if err != nil {
				answer.Detail = printable(plaintext.Shorten(err.Error(), 2000))
			}
		}
		answers = append(answers, answer)
	}
	return answers, ctx.Err()
}

// runChecker takes a program's exit status as its verdict: 0 accepts, 1 refuses, and any other is no answer.
func (j *Judge) runChecker(ctx context.Context, env Environment, program run, limits Limits) (object.Outcome, string, error) {
	var result struct {
		Exit *int   `json:"exit"`
		Said string `json:"said"`
	}
	// This worker loads only Init, and is given no code.
	if _, err := j.do(ctx, call{env: env, role: worker, limits: limits, name: "run", args: program}, &result); err != nil {
		return object.Undecided, "", err
	}
	said := printable(plaintext.Shorten(strings.TrimSpace(result.Said), 2000))
	switch {
	case result.Exit == nil:
		return object.Undecided, "", errors.New("it gave no exit status")
	case *result.Exit == 0:
		return object.Accepted, "", nil
	case *result.Exit == 1:
		return object.Rejected, said, nil
	}
	return object.Undecided, fmt.Sprintf("it ended with status %d: %s", *result.Exit, said), nil
}

func nanodaConfig(axioms []string) string {
	config, _ := json.Marshal(struct { // Texts and numbers always encode.
		UseStdin        bool     `json:"use_stdin"`
		ExportFilePath  string   `json:"export_file_path"`
		PermittedAxioms []string `json:"permitted_axioms"`
		HardError       bool     `json:"unpermitted_axiom_hard_error"`
		NumThreads      int      `json:"num_threads"`
		NatExtension    bool     `json:"nat_extension"`
		StringExtension bool     `json:"string_extension"`
	}{false, exportFile, axioms, true, 1, true, true})
	return string(config)
}
