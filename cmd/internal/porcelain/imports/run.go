package imports

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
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

type output struct {
	ingest.Result
	DryRun bool `json:"dry_run"`
}

// shownWarnings is how many warnings are printed. --json has the rest.
const shownWarnings = 20

// Text implements [porcelain.Texter].
func (o output) Text(p *porcelain.Printer) {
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

func run(ctx context.Context, s *porcelain.Session, format ingest.Format, in input, columns []string) (output, error) {
	if in.Path == "-" {
		return output{}, work.Usagef("an import reads files, not standard input")
	}
	tree, err := ingest.OpenTree(string(in.Path))
	if err != nil {
		return output{}, err
	}
	defer tree.Close()
	meter := &meter{session: s}
	defer meter.stop()
	plan, err := ingest.Prepare(ctx, format, tree, s.View, ingest.Options{
		Campaign: in.Campaign, Include: in.Include, Exclude: in.Exclude, License: in.License, KeepGoing: in.KeepGoing,
		Columns: columns, Encoding: in.Encoding, Progress: meter.show,
	})
	if err != nil {
		return output{}, err
	}
	defer plan.Close()
	result, err := plan.Commit(func(write func(ingest.Writer) error) error {
		return s.Write(func(w *work.Writer) error { return write(writer{w.View, w}) })
	})
	if err != nil {
		return output{}, err
	}
	return output{*result, s.DryRun}, nil
}

// A meter shows each step of an import in turn.
type meter struct {
	session  *porcelain.Session
	progress *work.Progress
	step     string
	done     int
}

func (m *meter) show(step string, done, total int) {
	if step != m.step {
		m.stop()
		m.progress, m.step, m.done = m.session.Progress(step, int64(total)), step, 0
	}
	m.progress.Add(int64(done - m.done))
	m.done = done
}

func (m *meter) stop() {
	if m.progress != nil {
		m.progress.Done()
	}
}

// writer implements [ingest.Writer].
type writer struct {
	index.View
	to *work.Writer
}

func (w writer) Put(block object.Block) error { return w.to.Tx.Put(block) }

func (w writer) Write(v object.Version, body object.Body) (object.Record, bool, error) {
	written, err := w.to.Put(work.Draft{
		Entity: v.Entity, Name: v.Name, Body: body, About: v.About, License: v.License, Restricted: v.Restricted,
		Tags: v.Tags, Aliases: v.Aliases, Origin: v.Origin,
		Edit: func(next *object.Version) {
			next.Retracted, next.Quarantined, next.Training, next.Run = v.Retracted, v.Quarantined, v.Training, cmp.Or(v.Run, next.Run)
		},
	})
	return written.Record, written.Changed, err
}
