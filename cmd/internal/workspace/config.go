package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/verify"
)

// codeInvalidConfig means that a configuration file is malformed.
const codeInvalidConfig = "invalid_config"

// A Config holds the defaults of mcl.toml. That file may be shared through
// git, so it has no say in trust.
type Config struct {
	// License is given to new claims, sources and concepts that name none.
	License string `toml:"license"`
	Check   struct {
		Timeout Duration `toml:"timeout"`
		Memory  Size     `toml:"memory"`
		Jobs    int      `toml:"jobs"`
	} `toml:"check"`
	Daemon struct {
		Memory Size     `toml:"memory"`
		Idle   Duration `toml:"idle"`
	} `toml:"daemon"`
}

// Config reads mcl.toml. A store need not have one.
func (r Root) Config() (Config, error) {
	var config Config
	if r == "" {
		return config, nil
	}
	path := filepath.Join(string(r), "mcl.toml")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	} else if err != nil {
		return config, err
	}
	if err = plaintext.DecodeTOML(text, &config); err == nil && config.License != "" {
		config.License, err = verify.NormalizeLicense(config.License)
	}
	if err != nil {
		return Config{}, object.Errorf(object.BadInput, codeInvalidConfig, "%s: %s", path, err.Error()).
			WithRemedy("the settings are license, check.timeout, check.memory, check.jobs, daemon.memory and daemon.idle")
	}
	return config, nil
}

// A Duration is written as 20s or 1m30s. A bare number counts seconds.
type Duration struct{ time.Duration }

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) (err error) {
	written := strings.ToLower(strings.TrimSpace(string(text)))
	if _, err := strconv.ParseFloat(written, 64); err == nil {
		written += "s"
	}
	if d.Duration, err = time.ParseDuration(written); err != nil || d.Duration < 0 {
		return object.Invalidf("%q is not a length of time", text).WithRemedy("write it as 20s, 5m or 1h")
	}
	return nil
}

// A Size is a number of bytes, written as 512MiB or 2GiB.
type Size struct{ Bytes int64 }

// MarshalText implements [encoding.TextMarshaler].
func (s Size) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, s.Bytes, 10), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Size) UnmarshalText(text []byte) error {
	count, err := humanize.ParseBytes(string(text))
	if err != nil || count > 1<<60 {
		return object.Invalidf("%q is not a size", text).WithRemedy("write it as 512MiB or 2GiB")
	}
	s.Bytes = int64(count)
	return nil
}
