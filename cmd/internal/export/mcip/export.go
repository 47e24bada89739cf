// Package mcip exports the evidence of a release as bundles of MCIP 1, one for
// each packet that the MathCorpus export makes. Imported records come back in
// their own bundles, with their hashes intact.
package mcip

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/export/mathcorpus"
	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	rules "github.com/mathclaim/mcl/cmd/internal/ingest/mcip"
	"github.com/mathclaim/mcl/object"
)

const version = "1.0.0"

type bundle struct {
	Version  string         `json:"mcip_version"`
	ID       string         `json:"bundle_id"`
	Created  string         `json:"created_at"`
	Producer string         `json:"producer,omitempty"`
	Records  []canon.Object `json:"records"`
}

func (b *bundle) validate() error {
	fields, err := canon.Of(b)
	if err != nil {
		return err
	}
	return rules.ValidateBundle(fields)
}

func (b *bundle) write(folder *export.Folder, stem string) error {
	folder.Counts["bundles"]++
	folder.Counts["records"] += len(b.Records)
	return folder.WriteJSON(stem+".bundle.json", b)
}

// Export writes the bundles.
func Export(ctx context.Context, r *export.Release, folder *export.Folder) error {
	folder.Counts["bundles"], folder.Counts["records"] = 0, 0
	producer := "mcl"
	if r.Reported {
		producer = "mcl, with results as reported by the publisher"
	}
	err := r.EachClaim(ctx, func(claim *export.Claim) error {
		if mathcorpus.Imported(claim) {
			return nil
		}
		subject, err := mathcorpus.SubjectOf(r, claim)
		if subject == nil {
			return err
		}
		records := &builder{Subject: subject, release: r}
		records.addAll()
		made := &bundle{version, subject.ID + ".bundle", records.latest.String(), producer, records.records}
		if err := cmp.Or(records.err, made.validate()); err != nil {
			return fmt.Errorf("the bundle of %s: %w", claim.Name, err)
		}
		return made.write(folder, "bundles/"+subject.ID)
	})
	if err != nil {
		return err
	}
	return writeImported(r, folder)
}

func writeImported(r *export.Release, folder *export.Folder) error {
	bundles, err := importedBundles(r)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(bundles)) {
		b := bundles[id]
		slices.SortStableFunc(b.Records, func(x, y canon.Object) int { return cmp.Compare(x.Int("step_index"), y.Int("step_index")) })
		if err := b.validate(); err != nil {
			folder.Notef("the imported bundle %s is left out, since the part of it in this release is not valid alone: %v", id, err)
		} else if err := b.write(folder, folder.Stem("bundles", id, id)); err != nil {
			return err
		}
	}
	return nil
}

func importedBundles(r *export.Release) (map[string]*bundle, error) {
	heads, err := r.Current(object.KindArtifact)
	if err != nil {
		return nil, err
	}
	bundles := map[string]*bundle{}
	for _, head := range heads {
		if head.Origin == nil || head.Origin.Format != "mcip" || head.Retracted {
			continue
		}
		artifact, err := object.Load[*object.Artifact](r, head.Body)
		if err != nil {
			return nil, err
		}
		property := func(name string) string { return ingest.Value(artifact.Properties, name) }
		id := property("bundle_id")
		text, err := r.Text(artifact.Content)
		if err != nil {
			return nil, err
		}
		if id == "" || text == "" {
			continue
		}
		record, err := canon.Parse([]byte(text))
		if err != nil {
			return nil, err
		}
		if bundles[id] == nil {
			bundles[id] = &bundle{Version: property("mcip_version"), ID: id, Created: property("bundle_created_at"), Producer: property("producer")}
		}
		bundles[id].Records = append(bundles[id].Records, record)
	}
	return bundles, nil
}
