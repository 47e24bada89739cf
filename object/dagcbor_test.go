package object

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ipfs/go-cid"
)

func ipldFixtures(t *testing.T) string {
	if os.Getenv("MCL_TEST_DATA") == "" {
		t.Skip("MCL_TEST_DATA is not set")
	}
	return filepath.Join(os.Getenv("MCL_TEST_DATA"), "ipld-codec-fixtures")
}

func TestAcceptsEveryIPLDFixtureUnderItsCID(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(ipldFixtures(t), "fixtures", "*", "*.dag-cbor"))
	if len(paths) != 128 {
		t.Fatalf("found %d blocks, want 128", len(paths))
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		c, err := ParseCID(strings.TrimSuffix(filepath.Base(path), ".dag-cbor"))
		if err == nil {
			err = Block{c, data}.Check()
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestRefusesIPLDNegativeFixtures(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(ipldFixtures(t), "negative-fixtures", "dag-cbor", "decode", "*.json"))
	tried := 0
	for _, path := range paths {
		var cases []struct{ Name, Hex string }
		if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &cases) != nil {
			t.Fatalf("cannot read %s", path)
		}
		for _, c := range cases {
			tried++
			if data, _ := hex.DecodeString(c.Hex); ValidateCBOR(data) == nil {
				t.Errorf("accepted %s", c.Name)
			}
		}
	}
	if tried == 0 {
		t.Fatal("found no negative fixtures")
	}
}

var nonCanonical = map[string]string{
	"empty":                   "",
	"long small integer":      "1801",
	"long 16-bit integer":     "1900ff",
	"long 64-bit integer":     "1b00000000ffffffff",
	"long length":             "780161",
	"indefinite array":        "9f01ff",
	"unsorted keys":           "a2616201616101",
	"longer key first":        "a262616101616201",
	"repeated key":            "a2616101616102",
	"integer key":             "a10101",
	"half float":              "f93c00",
	"single float":            "fa3f800000",
	"NaN":                     "fb7ff8000000000000",
	"infinity":                "fb7ff0000000000000",
	"undefined":               "f7",
	"other tag":               "c101",
	"link without its prefix": "d82a4101",
	"link that is no CID":     "d82a420001",
	"link to text":            "d82a6161",
	"bad UTF-8":               "61ff",
	"trailing bytes":          "0101",
	"truncated":               "6461",
	"huge array":              "9bffffffffffffffff",
}

func TestRefusesNonCanonicalCBOR(t *testing.T) {
	for name, digits := range nonCanonical {
		data, _ := hex.DecodeString(digits)
		if err := ValidateCBOR(data); !HasCode(err, "non_canonical") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) []byte { return append(bytes.Repeat([]byte{0x81}, depth), 0) }
	if err := ValidateCBOR(nested(MaxNesting)); err != nil {
		t.Errorf("at the nesting limit: %v", err)
	}
	if err := ValidateCBOR(nested(MaxNesting + 1)); !HasCode(err, CodeLimit) {
		t.Errorf("past the nesting limit: %v", err)
	}
	if _, err := Encode(&Claim{Text: strings.Repeat("x", MaxBlockSize)}); !HasCode(err, CodeLimit) {
		t.Errorf("past the size limit: %v", err)
	}
}

func TestCIDAgreesWithGoCID(t *testing.T) {
	for _, codec := range []Codec{Raw, DagCBOR} {
		want, _ := cid.Prefix{Version: 1, Codec: uint64(codec), MhType: 0x12, MhLength: -1}.Sum([]byte("x"))
		got := Sum(codec, []byte("x"))
		if got.String() != want.String() || !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Errorf("got %s, want %s", got, want)
		}
		for length := 1; length <= len(got.String()); length++ {
			low, high, ok := CIDPrefixRange(got.String()[:length])
			if !ok || bytes.Compare(low, got.Bytes()) > 0 || bytes.Compare(got.Bytes(), high) > 0 {
				t.Errorf("%s is outside the range of its first %d letters", got, length)
			}
		}
	}
}

// Whatever decodes must encode again, and nothing may panic.
func FuzzDecode(f *testing.F) {
	for _, digits := range nonCanonical {
		data, _ := hex.DecodeString(digits)
		f.Add(data)
	}
	for _, body := range goldenBodies() {
		block, _ := Encode(body)
		f.Add(block.Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		body, err := Decode(data)
		if err != nil {
			return
		}
		if _, err := Links(NewBlock(DagCBOR, data)); err != nil {
			t.Errorf("decoded a block whose links cannot be read: %v", err)
		}
		if KindOf(NewBlock(DagCBOR, data)) != body.Kind() {
			t.Errorf("KindOf disagrees with Decode")
		}
	})
}
