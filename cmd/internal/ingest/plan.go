package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// Options are the user's choices for any import.
type Options struct {
	Campaign         string
	Include, Exclude []string
	// License is given to records that state none.
	License   string
	KeepGoing bool
	Columns   []string
	Encoding  text.Encoding
	// Progress is told how many of total are done. While reading, total is 0.
	Progress func(step string, done, total int)
}

// A Store is the store as an import reads it.
type Store interface {
	object.Graph
	Named(name string, kinds ...object.Kind) ([]index.Named, error)
}

// A Result says what an import found and did.
type Result struct {
	Format string `json:"format"`
	// Counts are in the format's own units.
	Counts map[string]int `json:"counts"`
	// These count entities of every kind, edges included.
	Added     int `json:"added"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	Retracted int `json:"retracted"`

	SkippedFiles int `json:"skipped_files"`
	// Filtered counts the records and unread files that --include and --exclude ruled out.
	Filtered int `json:"filtered"`
	// Broken counts the records that --keep-going left. Warnings say why.
	Broken   int      `json:"broken"`
	Warnings []string `json:"warnings"`
}

// maxWarnings keeps a wholly broken input from filling memory and the terminal.
const maxWarnings = 1000

// A Plan is a validated import, ready to be written.
type Plan struct {
	format  Format
	options Options
	tree    *Tree
	store   Store
	filter  filter
	// ctx is that of the import, which the plan does not outlive.
	ctx context.Context

	records, edges *spool
	result         Result
	fault          error
	failures       []*object.Error
	moreWarnings   int
	taken          int
	recognized     bool
	withdrawn      []object.Record

	places   map[object.EntityID]Place
	names    map[kindName]struct{}
	files    map[string]*keptFile
	licenses licenses
}

type kindName struct {
	kind object.Kind
	name string
}

// Prepare reads and validates a whole import, and writes nothing to the store.
// The caller must close the plan.
func Prepare(ctx context.Context, format Format, tree *Tree, store Store, options Options) (*Plan, error) {
	p := &Plan{
		format: format, options: options, tree: tree, store: store, ctx: ctx,
		result: Result{Format: format.Name, Counts: map[string]int{}, Warnings: []string{}},
		places: map[object.EntityID]Place{}, names: map[kindName]struct{}{}, files: map[string]*keptFile{},
	}
	if err := p.read(); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close discards the plan's temporary files.
func (p *Plan) Close() {
	for _, s := range []*spool{p.records, p.edges} {
		if s != nil {
			s.close()
		}
	}
}

func (p *Plan) read() (err error) {
	for _, unit := range p.format.Units {
		p.result.Counts[unit] = 0
	}
	files, passed := p.tree.list(p.warn)
	in := &Input{Tree: p.tree, Store: p.store, Columns: p.options.Columns, plan: p, files: files, guessed: map[string]bool{}}
	if p.filter, err = newFilter(p.options, files); err != nil {
		return err
	}
	if p.licenses, err = newLicenses(in, p.options.License); err != nil {
		return err
	}
	if p.records, err = newSpool(); err != nil {
		return err
	}
	if p.edges, err = newSpool(); err != nil {
		return err
	}
	if p.options.Campaign != "" {
		if err := object.CheckName(p.options.Campaign); err != nil {
			return err
		}
	}
	if err := p.format.Read(in); err != nil || in.Err() != nil {
		return cmp.Or(in.Err(), err)
	}
	p.result.SkippedFiles = passed
	for _, file := range files {
		switch {
		case p.files[file] != nil:
		case p.filter.skipsFile(file):
			p.result.Filtered++
		default:
			p.result.SkippedFiles++
		}
	}
	if err := p.refusal(); err != nil {
		return err
	}
	return cmp.Or(p.describeFiles(), p.addCampaign(), p.linkEarlier())
}

// CodeNothingToImport means that no record of the format was found, or the filters left none.
const CodeNothingToImport = "nothing_to_import"

func (p *Plan) refusal() error {
	switch {
	case p.result.Broken > 0 && (!p.options.KeepGoing || p.taken == 0):
		first := p.failures[0]
		lines := make([]string, len(p.failures))
		for i, failure := range p.failures {
			lines[i] = failure.Message
		}
		if more := p.result.Broken - len(lines); more > 0 {
			lines = append(lines, fmt.Sprintf("and %d more", more))
		}
		remedy := cmp.Or(first.Remedy, "mend what is named above") + "; nothing was imported"
		if p.taken > 0 {
			remedy += ", and --keep-going takes the rest"
		}
		return object.Errorf(first.Class, first.Code, "%s", strings.Join(lines, "\n")).WithObject(first.Object).WithRemedy("%s", remedy)
	case p.taken == 0 && p.result.Filtered > 0:
		return object.Errorf(object.BadInput, CodeNothingToImport, "the filters leave no %s", p.format.Holds).
			WithRemedy("a pattern must match a whole name, tag or path; `*` stops at a slash and `**` does not")
	case p.taken == 0 && !p.recognized:
		return object.Errorf(object.BadInput, CodeNothingToImport, "found no %s in %s%s", p.format.Holds,
			cmp.Or(p.tree.File, p.tree.Dir), strings.Join(append([]string{""}, p.result.Warnings[:min(len(p.result.Warnings), 5)]...), "\n")).
			WithRemedy("check the path and the format; `mcl import %s --help` says what it reads", p.format.Name)
	}
	return nil
}

func (p *Plan) warn(text string) {
	if len(p.result.Warnings) < maxWarnings {
		p.result.Warnings = append(p.result.Warnings, strings.ToValidUTF8(text, "\uFFFD"))
	} else {
		p.moreWarnings++
	}
}

// codeBrokenRecord means that a record of an import is malformed.
const codeBrokenRecord = "broken_record"

// shownFailures is how many broken records a refusal lists.
const shownFailures = 20

func (p *Plan) fail(at Place, err error) {
	failure := object.Errorf(object.BadInput, codeBrokenRecord, "%s: %w", at, err).WithObject(at.String())
	if known, ok := errors.AsType[*object.Error](err); ok {
		if failure.Remedy = known.Remedy; known.Code != object.CodeInvalid {
			failure.Code = known.Code
		}
	}
	if p.result.Broken++; len(p.failures) < shownFailures {
		p.failures = append(p.failures, failure)
	}
	p.warn(fmt.Sprintf("%s: left out: %v", at, err))
	p.file(at.File)
}

func (p *Plan) progress(step string, done, total int) {
	if p.options.Progress != nil {
		p.options.Progress(step, done, total)
	}
}

// abort ends the import for a fault that is not the input's.
func (p *Plan) abort(err error) error {
	p.fault = cmp.Or(p.fault, err)
	return err
}

func (p *Plan) addCampaign() error {
	if p.options.Campaign == "" {
		return nil
	}
	id := object.CampaignID(p.options.Campaign)
	if _, read := p.places[id]; read {
		return nil
	}
	p.places[id] = Place{}
	e, err := newEntry(&object.Version{Entity: id, Name: p.options.Campaign}, &object.Campaign{})
	if err != nil {
		return err
	}
	e.StandIn = true
	return p.records.write(&frame{Entries: []entry{e}})
}
