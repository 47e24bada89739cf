package export

import (
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Blockers returns what keeps these versions from being published: restriction,
// quarantine, licence, an unpinned environment or a citation that leads nowhere.
func Blockers(g object.Graph, versions []object.Record) ([]verify.Blocker, error) {
	var blockers []verify.Blocker
	for _, version := range versions {
		own, err := verify.Blockers(g, version)
		if err != nil {
			return nil, err
		}
		needs, err := blockersOfNeeds(g, version)
		if err != nil {
			return nil, err
		}
		blockers = append(append(blockers, own...), needs...)
	}
	return blockers, nil
}

func blockersOfNeeds(g object.Graph, version object.Record) ([]verify.Blocker, error) {
	_, refers := object.New(version.Of).(object.Referrer)
	if !refers && version.Of != object.KindFormalization {
		return nil, nil
	}
	// History may cite what is gone, or pin less than today's statement does.
	heads, err := g.Heads(version.Entity)
	if err != nil {
		return nil, err
	}
	if current, _ := object.Current(heads); current.CID != version.CID || current.Retracted {
		return nil, nil
	}
	body, err := object.Load[object.Body](g, version.Body)
	if object.HasCode(err, object.CodeMissingObject) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var blockers []verify.Blocker
	switch body := body.(type) {
	case *object.Formalization:
		if !body.Environment.IsZero() {
			environment := &object.Version{Of: object.KindEnvironment, Name: "of " + version.Label(), Body: body.Environment}
			return verify.Blockers(g, object.Record{CID: body.Environment, Version: environment})
		}
	case object.Referrer:
		for _, id := range body.Refers() {
			if heads, err := g.Heads(id); err != nil {
				return nil, err
			} else if len(heads) == 0 && !id.IsZero() {
				blockers = append(blockers, verify.Blocker{
					Code: verify.BlockNoProvenance, Kind: version.Of, Name: version.Label(), Object: version.CID,
					Text: "cites " + id.String() + ", which is not here",
				})
			}
		}
	}
	return blockers, nil
}
