package index

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A claim can have thousands of failed attempts, and a lemma thousands of users. Where such a version is
// its entity's only one and bears no mark, its row in the link table holds a likeness, so that it need not be read.
// A row without one is always right, only slower.
type likeness struct {
	// class covers all that a status reads of it but its time.
	class  [12]byte
	time   object.Time
	entity object.EntityID
	body   [8]byte
}

const likenessSize = 12 + 8 + 16 + 8

func (l likeness) bytes() []byte {
	return slices.Concat(l.class[:], binary.BigEndian.AppendUint64(nil, uint64(l.time)), l.entity[:], l.body[:])
}

func likenessFrom(b []byte) likeness {
	return likeness{[12]byte(b), object.Time(binary.BigEndian.Uint64(b[12:])), object.EntityID(b[20:]), [8]byte(b[36:])}
}

func abridged(c object.CID) [8]byte {
	digest := c.Digest()
	return [8]byte(digest[:])
}

func mayBeAlike(kind object.Kind) bool { return kind == object.KindEvidence || kind == object.KindEdge }

// likenessOf returns the value of a lone version's row under one subject, which is mostly nil.
func likenessOf(from object.Getter, version object.Record, subject object.EntityID) ([]byte, error) {
	if !mayBeAlike(version.Of) || len(version.Parents) > 0 ||
		version.Restricted || version.Retracted || version.Quarantined || version.License != "" {
		return nil, nil
	}
	body, salted, err := readable(from, version.Body)
	var class string
	switch body := body.(type) {
	case *object.Evidence:
		if body.IsAttempt() && !body.Settles() && !body.Waits() && !body.IsRefusal() && body.Report == nil && body.Search == nil {
			signer, _ := object.Signer(body) // a bad signature is none
			class = fmt.Sprintf("%q", []any{signer, body.Result, body.Check.Reason, body.Check.StatementHash, version.About})
		}
	case *object.Edge:
		if body.To == subject && body.ID() == version.Entity && (body.Type == object.EdgeDependsOn || body.Type == object.EdgeUsesDefinition) {
			class = string(body.Type)
		}
	}
	if class == "" || salted {
		return nil, err
	}
	sum := sha256.Sum256([]byte(class))
	return likeness{[12]byte(sum[:]), version.Time, version.Entity, abridged(version.Body)}.bytes(), err
}

// fewVersions are read sooner than they are grouped.
const fewVersions = 8

// AboutInBrief is [View.About] with only the latest of the attempts that failed alike, and only one of
// the edges by which others use the entity. It also returns how many more each such version stands for.
func (v View) AboutInBrief(id object.EntityID, kinds ...object.Kind) ([]object.Record, map[object.CID]int, error) {
	rows, err := v.about(id, kinds)
	if err != nil {
		return nil, nil, err
	}
	if len(rows) > fewVersions {
		if records, more, exact, err := v.abridge(rows); exact || err != nil {
			return records, more, err
		}
	}
	records, err := v.load(rows)
	return records, nil, err
}

// abridge is not exact if a version that it left out could count in another way than the one that it kept.
func (v View) abridge(rows []aboutRow) (records []object.Record, more map[object.CID]int, exact bool, err error) {
	latest, counts := map[[12]byte]*aboutRow{}, map[[12]byte]int{}
	entities, bodies := make(map[object.EntityID]bool, len(rows)), make(map[[8]byte]bool, len(rows))
	for i := range rows {
		row := &rows[i]
		if !row.isAlike {
			continue
		} else if bodies[row.body] {
			return nil, nil, false, nil
		}
		entities[row.entity], bodies[row.body] = true, true
		counts[row.class]++
		if kept := latest[row.class]; kept == nil || row.time > kept.time || row.time == kept.time && bytes.Compare(row.entity[:], kept.entity[:]) < 0 {
			latest[row.class] = row
		}
	}
	var kept []aboutRow
	more = map[object.CID]int{}
	for _, row := range rows {
		if !row.isAlike {
			kept = append(kept, row)
		} else if latest[row.class].version == row.version {
			kept, more[row.version] = append(kept, row), counts[row.class]-1
		}
	}
	if records, err = v.load(kept); err != nil {
		return nil, nil, false, err
	}
	hides := v.Whole() != nil
	for i, record := range records {
		if !kept[i].isAlike && (entities[record.Entity] || bodies[abridged(record.Body)] || hides && record.Restricted) {
			return nil, nil, false, nil
		}
		if kept[i].isAlike && hides && record.Of == object.KindEvidence {
			if _, err := v.Get(record.Body); err != nil {
				return nil, nil, false, nil
			}
		}
	}
	for erased, err := range v.Withheld() {
		if err != nil || bodies[abridged(erased)] {
			return nil, nil, false, err
		}
	}
	return records, more, true, nil
}

// Brief is a view whose About is [View.AboutInBrief].
type Brief struct{ View }

// About implements [object.Graph].
func (b Brief) About(id object.EntityID, kinds ...object.Kind) ([]object.Record, error) {
	records, _, err := b.AboutInBrief(id, kinds...)
	return records, err
}
