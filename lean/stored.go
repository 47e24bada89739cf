package lean

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/object"
)

// packing has an alphabet that is nearly one run of characters, which the helper reads by subtracting.
var packing = base64.NewEncoding("?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[!]^_`abcdefghijklmnopqrstuvwxyz{|}~").WithPadding(base64.NoPadding)

// An Encoded asks about declarations in the encoding of docs/formats.md.
type Encoded struct {
	// Imports must be of trusted libraries. Given are taken on trust, each after those that it uses.
	Imports []string
	Given   [][]byte
	// Asked holds theorems. For any other declaration it holds nothing, and Places has its index in Given in place of -1.
	Asked  [][]byte
	Places []int
}

// CheckEncoded has Lean's kernel check each declaration that is asked about. It judges no axiom, and an acceptance
// holds only if all that is given is right. After a crash or a limit there is one answer for all, which is undecided.
func (j *Judge) CheckEncoded(ctx context.Context, env Environment, e Encoded, limits Limits) ([]object.KernelAnswer, error) {
	pack := func(all [][]byte) []string {
		texts := make([]string, len(all))
		for i, data := range all {
			texts[i] = packing.EncodeToString(data)
		}
		return texts
	}
	args := struct {
		Given  []string `json:"given"`
		Asked  []string `json:"asked"`
		Places []int    `json:"places"`
	}{pack(e.Given), pack(e.Asked), e.Places}
	// The others play no part, and a checker that loaded them would not outlive their next build.
	env.Libraries = slices.DeleteFunc(slices.Clone(env.Libraries), func(l Library) bool { return !l.Trusted })
	var answers []object.KernelAnswer
	_, err := j.askChecker(ctx, env, importing(e.Imports), limits, "declarations", args, &answers)
	if r, ok := errors.AsType[*refusal](err); ok {
		return []object.KernelAnswer{{Result: object.Undecided, Detail: r.explain(proofFile)}}, nil
	}
	for i := range answers {
		answers[i].Detail = printable(answers[i].Detail)
	}
	return answers, err
}

// Equations has the project's own code prove the equations of the definitions that some
// constants of those modules reach. The terms leave out the definitions, and are unchecked.
func (j *Judge) Equations(ctx context.Context, env Environment, modules, names []string, limits Limits) ([]byte, error) {
	args := struct {
		Libraries []string `json:"libraries"`
		Names     []string `json:"names"`
	}{env.roots(isOwn), names}
	var terms string
	if _, err := importsOf(importing(modules)); err != nil {
		return nil, err
	}
	_, err := j.do(ctx, call{env: env, role: worker, header: headerFor(modules), limits: limits, name: "equations", args: args}, &terms)
	return []byte(terms), err
}

// renderedAtOnce repays starting a worker.
const renderedAtOnce = 64

// DescribeAll is [Judge.Describe] for many statements, of which it reads the terms and theorem, and sets the hash and
// the rendering. It leaves them empty where it cannot. It is quick for statements that have the same imports.
func (j *Judge) DescribeAll(ctx context.Context, env Environment, statements []Statement, limits Limits) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(j.options.Jobs)
	for some := range slices.Chunk(statements, min(len(statements)/j.options.Jobs+1, renderedAtOnce)) {
		group.Go(func() error { return j.describeSome(ctx, env, some, limits) })
	}
	return group.Wait()
}

func (j *Judge) describeSome(ctx context.Context, env Environment, statements []Statement, limits Limits) error {
	requests, subjects := map[string][]renderArgs{}, map[string][]*Statement{}
	for i := range statements {
		s := &statements[i]
		d, err := j.describe(ctx, env, s.Terms, s.Theorem, limits, true)
		imports, unread := importsOf([]byte(d.Outline.Terms))
		if s.Hash, s.Rendering = d.Hash, ""; err == nil && unread == nil {
			header := headerFor(imports)
			requests[header], subjects[header] = append(requests[header], renderArgs{termsArgs{d.Outline.Terms, s.Theorem}, leastDetail}), append(subjects[header], s)
		}
	}
	for header, args := range requests {
		var results []struct {
			Parts []Passage `json:"parts"`
		}
		_, _ = j.do(ctx, call{env: env, role: worker, header: header, limits: limits, name: "renderEach", args: args}, &results)
		for i, result := range results[:min(len(results), len(args))] {
			subjects[header][i].Rendering = printable(joinPassages(result.Parts))
		}
	}
	return ctx.Err()
}

func joinPassages(passages []Passage) string {
	var texts []string
	for _, p := range passages {
		texts = append(texts, p.Text)
	}
	return strings.Join(texts, "\n\n")
}
