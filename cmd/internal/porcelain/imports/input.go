package imports

import (
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/imports"
)

type input struct {
	Path      work.Path `json:"path" arg:"PATH" help:"a file, a folder or a repository's root"`
	Campaign  string    `json:"campaign" help:"put what is imported in this campaign"`
	Include   []string  `json:"include" help:"take only records with a name, tag or file that matches this glob"`
	Exclude   []string  `json:"exclude" help:"leave records with a name, tag or file that matches this glob"`
	License   string    `json:"license" help:"the SPDX licence of records that state none"`
	KeepGoing bool      `json:"keep_going" help:"take the sound records and count the broken ones"`
	porcelain.EncodingFlag
}

func (in input) options(columns ...string) ingest.Options {
	return ingest.Options{
		Campaign: in.Campaign, Include: in.Include, Exclude: in.Exclude, License: in.License, KeepGoing: in.KeepGoing,
		Encoding: in.Encoding, Columns: columns,
	}
}

// shownWarnings is how many warnings are printed. --json has the rest.
const shownWarnings = 20

func printImported(p *porcelain.Printer, o imports.Imported) {
	for _, warning := range o.Warnings[:min(len(o.Warnings), shownWarnings)] {
		p.Linef("%s %s", p.Warn("warning:"), warning)
	}
	if more := len(o.Warnings) - shownWarnings; more > 0 {
		p.Linef("%s %d more, which --json lists", p.Warn("warning:"), more)
	}
	var rows [][]any
	for _, unit := range slices.Sorted(maps.Keys(o.Counts)) {
		rows = append(rows, []any{strings.ReplaceAll(unit, "_", " "), o.Counts[unit]})
	}
	for _, left := range []struct {
		what string
		n    int
	}{{"unrelated files skipped", o.SkippedFiles}, {"filtered out", o.Filtered}, {"broken records left", o.Broken}} {
		if left.n > 0 {
			rows = append(rows, []any{left.what, left.n})
		}
	}
	p.Table(rows)
	switch {
	case o.Added+o.Updated+o.Retracted == 0:
		p.Linef("nothing changed")
	case o.DryRun:
		p.Linef("would add %d entities, update %d and retract %d; %d are unchanged", o.Added, o.Updated, o.Retracted, o.Unchanged)
	default:
		p.Linef("added %d entities, updated %d and retracted %d; %d are unchanged", o.Added, o.Updated, o.Retracted, o.Unchanged)
	}
}
