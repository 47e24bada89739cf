package releases

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// An Unpacked is a release that was written as a folder.
type Unpacked struct {
	Path   string         `json:"path"`
	CID    object.CID     `json:"cid"`
	Counts map[string]int `json:"counts"`
}

// Unpack writes a release as a folder of readable files.
func Unpack(ctx context.Context, s *work.Store, from packs.Source, policy work.Path, dir string) (out Unpacked, err error) {
	out.Path = dir
	err = withEdition(ctx, s, from, policy, func(e *edition) error {
		index, err := e.writeFolder(out.Path, "release", func(folder *export.Folder) error {
			u := &unpacking{edition: e, folder: folder, written: map[string]bool{}, room: 1<<30 + 4*e.Integrity.Bytes}
			return u.run(ctx)
		})
		if err == nil {
			out.CID, out.Counts = e.Release.CID, index.Counts
		}
		return err
	})
	return out, err
}

type unpacking struct {
	*edition
	folder *export.Folder
	// written holds the paths so far, in lower case for the systems that ignore case.
	written map[string]bool
	// room bounds what files may expand to, since one chunk can be listed many times.
	room     int64
	manifest manifestFile
	licenses []licenseEntry
}

type manifestFile struct {
	CID      object.CID     `json:"cid"`
	Public   bool           `json:"public"`
	Profile  object.Profile `json:"profile"`
	Claims   []object.CID   `json:"claims"`
	Versions []listedFile   `json:"versions"`
	Cover    *object.Cover  `json:"cover"`
}

type listedFile struct {
	CID  object.CID `json:"cid"`
	Path string     `json:"path"`
}

type versionFile struct {
	CID     object.CID      `json:"cid"`
	Version *object.Version `json:"version"`
	// Body is null if it is withheld.
	Body object.Body `json:"body"`
}

type licenseEntry struct {
	Entity   object.EntityID       `json:"entity"`
	Kind     object.Kind           `json:"kind"`
	Name     string                `json:"name,omitempty"`
	License  string                `json:"license"`
	Training object.TrainingStatus `json:"training"`
}

type statusFile struct {
	// Reported means that these are the publisher's results.
	Reported bool            `json:"reported"`
	Claims   []verify.Status `json:"claims"`
}

func (u *unpacking) run(ctx context.Context) error {
	manifest := u.Release.Manifest
	u.manifest = manifestFile{CID: u.Release.CID, Public: manifest.Public, Profile: manifest.Profile, Claims: []object.CID{}, Cover: u.Release.Cover}
	for claim, err := range object.Listed(u.Graph, manifest.Claims) {
		if err != nil {
			return err
		}
		u.manifest.Claims = append(u.manifest.Claims, claim)
	}
	err := eachEntity(u.Graph, func(versions, heads []object.Record) error { return cmp.Or(ctx.Err(), u.writeEntity(versions, heads)) })
	if err != nil {
		return err
	}
	for _, status := range u.claims {
		if err := u.writeLean(status); err != nil {
			return err
		}
	}
	credits, err := u.credits()
	if err != nil {
		return err
	}
	metadata, err := u.metadata(credits, "")
	return cmp.Or(err,
		u.folder.WriteJSON("manifest.json", u.manifest),
		u.folder.WriteJSON("licenses/licenses.json", u.licenses),
		u.folder.WriteJSON("reports/status.json", statusFile{u.Reported, u.claims}),
		u.folder.WriteJSON("reports/withheld.json", u.Integrity.Withheld),
		u.folder.WriteFile("reports/NOTES.md", []byte(u.notes(nil))),
		u.writeReplay(),
		metadata.write(u.folder, "exports/"),
		u.folder.MakeFolders("objects", "edges", "evidence", "artifacts", "environments"),
	)
}

func (u *unpacking) writeReplay() error {
	const heading, packName = "# Checking this release\n\n", "replay/release" + pack.Extension
	if u.carriesRestricted {
		return u.folder.WriteFile("replay/README.md", []byte(heading+"Its pack holds restricted bodies, so it is not copied here. With the pack at hand:\n\n"+u.commands(fileName(u.Release.Cover.Tag)+pack.Extension)))
	}
	return cmp.Or(u.folder.WriteFile("replay/README.md", []byte(heading+"From the folder above:\n\n"+u.commands(packName))), u.folder.Stream(packName, u.copyPack))
}

func (u *unpacking) copyPack(to io.Writer) error {
	file, err := os.Open(u.path)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, file)
	return cmp.Or(err, file.Close())
}

func folderOf(kind object.Kind) string {
	switch kind {
	case object.KindEdge:
		return "edges"
	case object.KindEvidence, object.KindReview:
		return "evidence"
	case object.KindEnvironment:
		return "environments"
	}
	return "objects/" + string(kind)
}

// first reports whether a path is new, and claims it.
func (u *unpacking) first(path string) bool {
	taken := u.written[strings.ToLower(path)]
	u.written[strings.ToLower(path)] = true
	return !taken
}

func (u *unpacking) writeEntity(versions, heads []object.Record) error {
	head, _ := object.Current(heads)
	license, err := verify.License(u.Graph, head)
	if err != nil {
		return err
	}
	training, _ := verify.Training(head, license)
	u.licenses = append(u.licenses, licenseEntry{head.Entity, head.Of, head.Name, license, training})
	u.folder.Counts[string(head.Of)]++
	for _, version := range versions {
		body, err := bodyOf(u.Graph, version)
		if err != nil {
			return err
		}
		path := fmt.Sprintf("%s/%s.json", folderOf(version.Of), version.CID)
		u.manifest.Versions = append(u.manifest.Versions, listedFile{version.CID, path})
		if err := cmp.Or(u.folder.WriteJSON(path, versionFile{version.CID, version.Version, body}), u.writeNeeds(version.Body)); err != nil {
			return err
		}
	}
	return nil
}

// writeNeeds writes the files and environments that a body links to, each under its CID.
func (u *unpacking) writeNeeds(body object.CID) error {
	for pending := []object.CID{body}; len(pending) > 0; pending = pending[1:] {
		next := pending[0]
		if !u.first("artifacts/" + next.String()) {
			continue
		}
		data, err := u.Graph.Get(next)
		if object.HasCode(err, object.CodeMissingObject) {
			continue
		} else if err != nil {
			return err
		}
		block := object.Block{CID: next, Data: data}
		switch kind := object.KindOf(block); {
		case next.Codec() == object.Raw || kind == object.KindChunks:
			err = u.writeFile("artifacts/"+next.String(), next)
		case kind == object.KindEnvironment:
			environment, _ := object.Decode(data) // fsck has passed it
			err = u.folder.WriteJSON("environments/"+next.String()+".json", environment)
		default:
			var links []object.CID
			links, err = object.Links(block)
			pending = append(pending, links...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeFile passes over a file that is absent or withheld.
func (u *unpacking) writeFile(path string, file object.CID) error {
	if file.IsZero() {
		return nil
	}
	data, err := u.Graph.Get(file)
	if object.HasCode(err, object.CodeMissingObject) {
		return nil
	} else if err != nil {
		return err
	}
	size := int64(len(data))
	if list, err := object.Load[*object.Chunks](u.Graph, file); err == nil {
		size = int64(len(list.Chunks)) * object.ChunkSize
	}
	if u.room -= size; u.room < 0 {
		return object.Errorf(object.BadInput, object.CodeLimit, "the release's files expand to far more than it holds").
			WithObject(file.String()).WithRemedy("clone it, and read single files with `mcl cat-object --raw`")
	}
	return u.folder.Stream(path, func(w io.Writer) error { return object.CopyFile(w, u.Graph, file) })
}

func (u *unpacking) writeLean(status verify.Status) error {
	for _, statement := range status.Statements {
		dir := "replay/claims/" + fileName(status.Name)
		if !u.first(dir) {
			dir += "_" + statement.CID.Short()
		}
		if !u.first(dir + "/") {
			continue
		}
		if err := u.writeFile(dir+"/Statement.lean", statement.Body.Source); err != nil {
			return err
		}
		counts := map[string]int{}
		for _, result := range statement.Results {
			name, proof := "Proof", result.Evidence.Check.Proof
			if result.Refutes {
				name = "Refutation"
			}
			if result.Standing == verify.Withdrawn || !u.first(dir+"/"+proof.String()) {
				continue
			}
			if counts[name]++; counts[name] > 1 {
				name += fmt.Sprint(counts[name])
			}
			if err := u.writeFile(dir+"/"+name+".lean", proof); err != nil {
				return err
			}
		}
	}
	return nil
}
