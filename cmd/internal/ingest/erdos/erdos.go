// Package erdos reads problems.yaml of the Erdős problems database.
package erdos

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

// Format reads each problem as a claim, with the database's word on it as a report.
var Format = ingest.Format{Name: ingest.Erdos, Holds: "Erdős problems", Units: []string{"problems"}, Read: read}

const (
	reporter = "erdosproblems.com"
	license  = "Apache-2.0"
)

var (
	// All of these mean that the problem is not settled.
	openStates    = []string{"open", "verifiable", "falsifiable", "decidable", "not provable", "not disprovable"}
	settledStates = []string{"proved", "disproved", "solved", "independent"}
	problemNumber = regexp.MustCompile(`^\d[\d-]*$`)
	sequence      = regexp.MustCompile(`^A\d{6}$`)
)

func read(in *ingest.Input) error {
	return in.Each([]string{".yaml", ".yml"}, func(file string) error {
		if in.File == "" && (!in.Holds(file, "number:", "status:") || !in.Holds(file, "prize") && !in.Holds(file, "informal_status")) {
			return nil
		}
		items, err := in.YAMLItems(file)
		for _, item := range items {
			at := ingest.Place{File: file, Line: item.Node.Line}
			if r, err := problem(in, at, item); err != nil {
				in.Fail(at, err)
			} else {
				in.Add(r)
			}
		}
		return err
	})
}

func problem(in *ingest.Input, at ingest.Place, item ingest.YAMLItem) (*ingest.Record, error) {
	fields, err := item.Fields()
	if err != nil {
		return nil, err
	}
	var all []object.Property
	for _, field := range fields {
		for _, value := range field.Values {
			all = append(all, ingest.Properties(strings.ToLower(field.Name), strings.TrimSpace(value))...)
		}
	}
	get := func(name string) string { return ingest.Value(all, name) }
	number := get("number")
	if !problemNumber.MatchString(number) {
		return nil, fmt.Errorf("number must be the problem's number, not %q", number)
	}
	// Older files have only status, which adds " (Lean)" for a formalized solution.
	derived, inLean := strings.CutSuffix(strings.ToLower(cmp.Or(get("status.state"), get("status"))), " (lean)")
	state := cmp.Or(strings.ToLower(cmp.Or(get("informal_status.state"), get("informal_status"))), derived)
	if state == "" {
		return nil, errors.New("problem " + number + " has no status")
	}
	if !slices.Contains(openStates, state) && !slices.Contains(settledStates, state) {
		in.Warn(at, "the status %q is not a known one; it is kept as written", state)
	}

	r := ingest.NewRecord(ingest.Erdos, number, at)
	r.License = license
	for _, entry := range ingest.Values(all, "oeis") {
		if sequence.MatchString(entry) {
			r.Origin.Mentions = append(r.Origin.Mentions, ingest.Mention(ingest.OEIS, entry))
		}
	}
	title := "Erdős problem " + number
	if comment := ingest.OneLine(get("comments")); comment != "" {
		title += " (" + comment + ")"
	}
	claim := r.Main("erdos-"+number, &object.Claim{
		Title: title, Text: title + ", as stated at https://www.erdosproblems.com/" + number,
		Normalization: []string{"the database gives no statement"},
	})
	claim.Aliases, claim.Tags = []string{ingest.Mention(ingest.Erdos, number)}, ingest.Values(all, "tags")

	report := &object.Report{By: reporter, Label: state, Open: slices.Contains(openStates, state), Properties: all, Original: r.Keep(item.Text)}
	r.Counts["problems"]++
	r.Counts["status_"+ingest.Key(state)]++
	if formal := strings.ToLower(get("formal_status.state")); inLean || formal != "" && formal != "unformalized" {
		report.Detail = "a solution is reported to be formalized"
		r.Counts["formalized_solutions"]++
	}
	if slices.Contains([]string{"yes", "true"}, strings.ToLower(cmp.Or(get("formalized.state"), get("formalized")))) {
		r.Counts["formalized_statements"]++
	}
	r.Report("status", claim, report)
	return r, nil
}
