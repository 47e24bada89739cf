// Package mcip reads bundles of MCIP 1, the evidence that goes with MathCorpus packets.
//
// A record never makes a claim and never changes what its packet says.
package mcip

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	"github.com/mathclaim/mcl/object"
)

// Format reads each record as an artifact about its packet's claim.
var Format = ingest.Format{Name: name, Holds: "MCIP bundles", Units: []string{"bundles", "records", "quarantined"}, Read: read}

const (
	name = "mcip"
	// PacketFormat is the format of the claims that records are about.
	PacketFormat = "mathcorpus"
	// IdentityProperty is the property of a packet's report that a bundle's identity must match.
	IdentityProperty = "identity_sha256"
)

// A Reader remembers the records of one import, so that it can tell a repeat from a conflict.
type Reader struct {
	in     *ingest.Input
	hashes map[string]string
}

// NewReader returns a reader for one import.
func NewReader(in *ingest.Input) *Reader { return &Reader{in, map[string]string{}} }

// IsCatalogRecord reports whether o is a record that stands in a file of its own.
func IsCatalogRecord(o canon.Object) bool { return o["record_type"] != nil && o["record_id"] != nil }

func read(in *ingest.Input) error {
	r := NewReader(in)
	return in.Each([]string{".json", ".jsonl"}, func(file string) error {
		if in.File == "" && (in.Holds(file, `"$schema"`) || !in.Holds(file, `"mcip_version"`) && !in.Holds(file, `"record_type"`)) {
			return nil
		}
		return in.JSONValues(file, func(value ingest.JSONValue) error {
			at := ingest.Place{File: file, Line: value.Line}
			o, err := canon.Parse(value.Data)
			switch {
			case err != nil:
				return err
			case IsCatalogRecord(o):
				return r.AddCatalogRecord(at, o, value.Data)
			case o["mcip_version"] != nil || o["records"] != nil:
				return r.addBundle(at, o, value.Data)
			}
			return nil
		})
	})
}

// A packet is what the store has of the packet that a record names.
type packet struct {
	claim    object.Record
	identity string
}

func (r *Reader) findPacket(id string) (*packet, error) {
	claims, err := r.in.Store.Heads(ingest.ID(object.KindClaim, PacketFormat, id))
	if err != nil || len(claims) == 0 {
		return nil, err
	}
	reports, err := r.in.Store.Heads(object.DeriveEntityID(object.KindEvidence, PacketFormat, id, "packet"))
	if err != nil || len(reports) == 0 {
		return nil, err
	}
	evidence, err := object.Load[*object.Evidence](r.in.Store, reports[0].Body)
	if object.HasCode(err, object.CodeMissingObject) || err == nil && evidence.Report == nil {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	claim, _ := object.Current(claims)
	return &packet{claim, ingest.Value(evidence.Report.Properties, IdentityProperty)}, nil
}

// doubt says why a bundle cannot be attached to its packets, if it cannot.
func (r *Reader) doubt(records []canon.Object, packets map[string]*packet) (why string, err error) {
	for _, record := range records {
		id := record.Text("packet_id")
		if _, asked := packets[id]; !asked {
			if packets[id], err = r.findPacket(id); err != nil {
				return "", err
			}
		}
		stated := record.Text("formal_statement_sha256")
		switch p, kind := packets[id], record.Text("record_type"); {
		case p == nil && kind != "restriction_profile":
			return "the packet " + id + " is not here; import it, then this bundle again", nil
		case kind == "packet_identity" && stated != "" && p.identity != "" && stated != p.identity:
			return "it is about another statement than the packet " + id, nil
		}
	}
	return "", nil
}

func (r *Reader) addBundle(at ingest.Place, bundle canon.Object, data []byte) error {
	var raw struct{ Records []json.RawMessage }
	if err := cmp.Or(ValidateBundle(bundle), json.Unmarshal(data, &raw)); err != nil {
		return err
	}
	records, packets := bundle.Objects("records"), map[string]*packet{}
	why, err := r.doubt(records, packets)
	if err != nil {
		return err
	} else if why != "" {
		r.in.Warn(at, "the bundle is quarantined: %s", why)
		clear(packets)
	}
	for _, rule := range BrokenRules(bundle) {
		r.in.Warn(at, "%s", rule)
	}
	context := ingest.Properties("bundle_id", bundle.Text("bundle_id"), "bundle_created_at", bundle.Text("created_at"),
		"producer", bundle.Text("producer"), "mcip_version", bundle.Text("mcip_version"))
	taken := false
	for i, fields := range records {
		record := newRecord(at, fields)
		record.Quarantined = record.Quarantined || why != ""
		p := packets[fields.Text("packet_id")]
		earlier, err := r.earlier(record, p != nil)
		if err != nil {
			return err
		}
		if earlier.conflicts {
			r.in.Warn(at, "%s is quarantined: a different record has that ID", record.Origin.ID)
			record.Quarantined, p = true, nil
		}
		if earlier.read {
			r.in.Count("repeated_records", 1)
			continue
		}
		main := addArtifact(record, earlier.id, fields, raw.Records[i], context)
		// One record may come in several bundles, and stays with the first.
		main.StandIn = earlier.attached && p != nil
		if p != nil {
			attach(record, main, fields, p, cmp.Or(bundle.Text("producer"), "an MCIP bundle"))
		}
		if record.Counts["records"]++; record.Quarantined {
			record.Counts["quarantined"]++
		}
		taken = r.in.Add(record) || taken
	}
	if taken {
		r.in.Count("bundles", 1)
	}
	return nil
}

func newRecord(at ingest.Place, fields canon.Object) *ingest.Record {
	r := ingest.NewRecord(name, fields.Text("record_id"), at)
	r.Origin.Time, r.Origin.Hash, r.Partial = fields.Text("created_at"), fields.Text("record_hash"), true
	eligibility := fields.Text("export_eligibility")
	r.Quarantined = eligibility == "quarantined" || fields.Text("trust_status") == "quarantined"
	r.Restricted = eligibility != "public" && eligibility != "quarantined"
	for _, permission := range []string{"can_export_metadata", "can_export_diagnostics"} {
		r.Restricted = r.Restricted || fields[permission] == false
	}
	r.Counts["record_hashes_recomputed"]++
	return r
}

// A precedent is what this import and the store already have under a record's ID.
type precedent struct {
	id                        object.EntityID
	conflicts, read, attached bool
}

// earlier lets a record that fits its packet replace one that never did.
func (r *Reader) earlier(record *ingest.Record, fits bool) (precedent, error) {
	id, hash := record.Origin.ID, record.Origin.Hash
	found := precedent{id: ingest.ID(object.KindArtifact, name, id)}
	heads, err := r.in.Store.Heads(found.id)
	if err != nil {
		return found, err
	}
	first := cmp.Or(r.hashes[id], hash)
	if len(heads) > 0 && heads[0].Origin != nil && (!fits || len(heads[0].About) > 0) {
		first, found.attached = heads[0].Origin.Hash, len(heads[0].About) > 0
	}
	found.read = r.hashes[id+"#"+hash] != ""
	r.hashes[id], r.hashes[id+"#"+hash] = first, hash
	if found.conflicts = first != hash; found.conflicts {
		found.id = object.DeriveEntityID(object.KindArtifact, name, id, hash)
	}
	return found, nil
}

func addArtifact(r *ingest.Record, id object.EntityID, fields canon.Object, data []byte, context []object.Property) *ingest.Entity {
	kind := fields.Text("record_type")
	artifact := r.Artifact(string(data), "application/json", "MCIP "+strings.ReplaceAll(kind, "_", " ")+" of "+fields.Text("packet_id"))
	artifact.Properties = append(ingest.Properties("record_type", kind, "packet_id", fields.Text("packet_id"), "trust_status", fields.Text("trust_status")), context...)
	main := r.Add(&ingest.Entity{ID: id, Body: artifact})
	if id == ingest.ID(object.KindArtifact, name, r.Origin.ID) {
		main.Name = r.Origin.ID
	}
	return main
}

func attach(r *ingest.Record, main *ingest.Entity, fields canon.Object, p *packet, producer string) {
	main.About = []object.EntityID{p.claim.Entity}
	evidence := &object.Evidence{Type: object.EvidenceReport, Result: object.Undecided, Subject: p.claim.Body}
	switch fields.Text("record_type") {
	case "attempt_record":
		if evidence.Report = AttemptReport(producer, fields); fields.Text("outcome") == "failed" {
			evidence.Result = object.Rejected
		}
	case "proof_variant":
		evidence.Report = &object.Report{By: producer, Label: fields.Text("trust_status")}
	default:
		return
	}
	evidence.Report.Original = r.Keep(string(canon.Marshal(fields)))
	report := r.Part("report", evidence)
	report.About, report.StandIn = main.About, main.StandIn
}

// AttemptReport describes an attempt, which has the same fields in a bundle and in a packet.
func AttemptReport(by string, attempt canon.Object) *object.Report {
	var messages []string
	for _, diagnostic := range attempt.Objects("diagnostics") {
		messages = append(append(messages, diagnostic.Text("message")), diagnostic.Texts("unsolved_goals")...)
	}
	return &object.Report{
		By: by, Label: cmp.Or(attempt.Text("diagnostic_category"), "attempt "+attempt.Text("outcome")),
		Detail: strings.Join(ingest.Distinct(messages), "\n"), Properties: ingest.Properties("episode_id", attempt.Text("episode_id")),
	}
}

// AddCatalogRecord imports a record that packets share, such as a literature source.
func (r *Reader) AddCatalogRecord(at ingest.Place, fields canon.Object, data []byte) error {
	if err := validateRecord(fields); err != nil {
		return err
	}
	record := newRecord(at, fields)
	record.Counts["catalog_records"]++
	if fields.Text("record_type") != "literature_source" {
		if r.hashes[record.Origin.ID+"#"+record.Origin.Hash] != "" {
			r.in.Count("repeated_records", 1)
			return nil
		}
		r.hashes[record.Origin.ID], r.hashes[record.Origin.ID+"#"+record.Origin.Hash] = record.Origin.Hash, record.Origin.Hash
		addArtifact(record, ingest.ID(object.KindArtifact, name, record.Origin.ID), fields, data, nil)
		r.in.Add(record)
		return nil
	}
	source := &object.Source{
		Type: object.SourcePaper, Title: fields.Text("title"), Authors: fields.Texts("authors"), Notes: fields.Text("access_note"),
		Locator:  cmp.Or(fields.Text("external_ids", "url"), fields.Text("external_ids", "doi")),
		Citation: ingest.Properties("venue", fields.Text("venue")), Original: record.Keep(string(data)),
	}
	if year := fields.Int("publication_year"); year != 0 {
		source.Citation = append(source.Citation, ingest.Properties("year", fmt.Sprint(year))...)
	}
	for _, key := range slices.Sorted(maps.Keys(canon.AsObject(fields["external_ids"]))) {
		value := fields.Text("external_ids", key)
		source.Citation = append(source.Citation, ingest.Properties(key, value)...)
		record.Origin.Mentions = append(record.Origin.Mentions, ingest.MentionsIn(key+":"+value)...)
	}
	main := record.Main(record.Origin.ID, source)
	record.LooseEdges = []object.Edge{{Type: object.EdgeCites, From: ingest.ID(object.KindClaim, PacketFormat, fields.Text("packet_id")), To: main.ID}}
	r.in.Add(record)
	return nil
}
