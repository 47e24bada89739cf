package rl

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Options shape the splits.
type Options struct {
	// Cutoff, if set, holds out every group with a record made at or after it.
	Cutoff time.Time
	// Previous is the report of an earlier export, whose evaluation items stay out of training.
	Previous *Report
}

type exporter struct {
	*export.Release
	folder       *export.Folder
	groups       *grouping
	subjects     map[object.EntityID]*subject
	order        []*subject
	environments map[object.CID]string
	// Records wait in the spool until every join is known.
	spool   *bufio.Writer
	spooled []spooled
	// refused counts the records that may not train a model, by reason.
	refused  map[object.TrainingStatus]int
	licenses map[string]int
}

type spooled struct {
	family  string
	subject object.EntityID
}

// Export writes the tasks, their schemas, the dataset card and the leakage report.
func Export(ctx context.Context, r *export.Release, folder *export.Folder, options Options) (err error) {
	spool, err := folder.Create("spool")
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, spool.Close(), os.Remove(spool.Name())) }()
	e, report, err := plan(ctx, r, spool, options)
	if err != nil {
		return err
	}
	e.folder = folder
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	counts, err := e.distribute(bufio.NewReader(spool))
	if err != nil {
		return err
	}
	e.summarize(counts, report)
	return cmp.Or(folder.WriteJSON(ReportFile, report), e.writeSchemas(), e.writeCard(counts, options))
}

// Groups returns each item's group as [Export] with no options forms it, so
// that another format can keep to the same splits.
func Groups(ctx context.Context, r *export.Release) (map[object.EntityID]*Group, error) {
	_, report, err := plan(ctx, r, io.Discard, Options{})
	if err != nil {
		return nil, err
	}
	groups := map[object.EntityID]*Group{}
	for _, group := range report.Groups {
		for _, item := range group.Items {
			groups[item.ID] = group
		}
	}
	return groups, nil
}

// plan spools every record and assigns the splits.
func plan(ctx context.Context, r *export.Release, spool io.Writer, options Options) (*exporter, *Report, error) {
	e := &exporter{
		Release: r, groups: newGrouping(options), spool: bufio.NewWriter(spool),
		subjects: map[object.EntityID]*subject{}, environments: map[object.CID]string{},
		refused: map[object.TrainingStatus]int{}, licenses: map[string]int{},
	}
	links, err := r.Links()
	if err == nil {
		err = r.EachClaim(ctx, e.claimTasks)
	}
	if err == nil {
		err = cmp.Or(e.relationTasks(links), e.lessonTasks(links), e.spool.Flush())
	}
	if err != nil {
		return nil, nil, err
	}
	e.groups.joinLinks(links)
	return e, e.groups.assign(), nil
}

// A part is one version that a record is made from, with the terms of its use.
type part struct {
	cid      object.CID
	time     object.Time
	author   string
	license  string
	training object.TrainingStatus
	heldOut  bool
}

func (e *exporter) part(record object.Record) (part, error) {
	training, license, err := e.Terms(record)
	return part{record.CID, dateOf(record.Version), export.Credit(record.Version), license, training, record.Training == object.TrainingHeldOut}, err
}

// dateOf prefers the time that an imported record gives for itself.
func dateOf(version *object.Version) object.Time {
	if version.Origin != nil {
		for _, layout := range []string{time.RFC3339, time.DateOnly} {
			if parsed, err := time.Parse(layout, version.Origin.Time); err == nil {
				return object.TimeOf(parsed)
			}
		}
	}
	return version.Time
}

func (e *exporter) mayTrain(status object.TrainingStatus) bool {
	return status == object.TrainingPublic || status == object.TrainingHeldOut || status == object.TrainingPrivate && !e.Public
}

// emit labels a record and spools it, if every part of it may train a model.
func (e *exporter) emit(record task, basis Basis, about *subject, parts ...part) error {
	parts = append([]part{about.part}, parts...)
	header, footer := record.header(), record.footer()
	header.Name = about.name
	header.Family = families[slices.IndexFunc(families, func(f family) bool { return reflect.TypeOf(f.record) == reflect.TypeOf(record) })].name
	footer.Trust = Trust{basis, verify.Counts, cmp.Or(footer.Trust.Fidelity, string(about.fidelity)), string(about.research)}
	if e.Reported {
		footer.Trust.Standing = verify.OnlyReported
	}
	footer.Training = object.TrainingPublic
	var objects, authors, licenses []string
	var latest object.Time
	for _, p := range parts {
		objects, authors, licenses = append(objects, p.cid.String()), append(authors, p.author), append(licenses, p.license)
		footer.Training, latest = export.MoreCautious(footer.Training, p.training), max(latest, p.time)
		if p.heldOut {
			e.groups.holdOut(about.id, "part of a record on it is marked held_out_eval")
		}
	}
	if !e.mayTrain(footer.Training) {
		e.refused[footer.Training]++
		return nil
	}
	e.groups.date(about.id, latest)
	footer.License = export.AllOf(licenses)
	footer.Provenance = Provenance{e.Origin.Release, export.Distinct(objects), export.Distinct(authors), export.Distinct(about.sources), latest.String()}
	// A record comes with an ID only if that must tell it from others of the same objects.
	sum := sha256.Sum256([]byte(strings.Join(footer.Provenance.Objects, " ") + header.ID))
	header.ID = header.Family + "-" + hex.EncodeToString(sum[:10])
	e.licenses[footer.License]++
	e.spooled = append(e.spooled, spooled{header.Family, about.id})
	encoder := json.NewEncoder(e.spool)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(record)
}

// A shard is the records of one family in one split.
type shard struct {
	family string
	split  Split
}

func (s shard) path() string { return s.family + "/" + string(s.split) + ".jsonl" }

func (e *exporter) distribute(spool *bufio.Reader) (counts map[shard]int, err error) {
	counts = map[shard]int{}
	writers := map[shard]*bufio.Writer{}
	var files []*os.File
	defer func() {
		for _, file := range files {
			err = cmp.Or(err, file.Close())
		}
	}()
	for _, record := range e.spooled {
		line, err := spool.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		group := e.groups.groupOf(record.subject)
		to := shard{record.family, group.Split}
		if counts[to]++; counts[to] == 1 {
			file, err := e.folder.Create(to.path())
			if err != nil {
				return nil, err
			}
			files, writers[to] = append(files, file), bufio.NewWriter(file)
		}
		rest := bytes.TrimPrefix(line, []byte(`{"split":"","group":""`))
		if _, err := fmt.Fprintf(writers[to], `{"split":%q,"group":%q%s`, group.Split, group.ID, rest); err != nil {
			return nil, err
		}
	}
	for _, writer := range writers {
		err = cmp.Or(err, writer.Flush())
	}
	return counts, err
}

func (e *exporter) summarize(counts map[shard]int, report *Report) {
	var empty []string
	for _, f := range families {
		total := 0
		for _, split := range splits {
			total += counts[shard{f.name, split}]
		}
		if e.folder.Counts[f.name] = total; total == 0 {
			empty = append(empty, f.name)
		}
	}
	if len(empty) > 0 {
		e.folder.Notef("the release has no material for %s; README.md says what each needs", strings.Join(empty, ", "))
	}
	for _, status := range slices.Sorted(maps.Keys(e.refused)) {
		e.folder.Notef("records left out because their training status is %s: %d (`mcl status NAME` says why)", status, e.refused[status])
	}
	if count := len(report.Contaminated); count > 0 {
		e.folder.Notef("items that were in the previous training split and are now joined to evaluation items: %d (see %s)", count, ReportFile)
	}
}
