PREFIX ?= /usr/local
MAINTAINER ?= Tiffin maintainers <maintainers@tiffin.invalid>
# Go takes the version from git. Outside a clone, give one as VERSION=v1.2.3.
VERSION :=
STAMP := $(if $(VERSION),-X tiffin/configs.release=$(VERSION))
LINTER_VERSION := 2.12.2
LINTER := bin/golangci-lint-$(LINTER_VERSION)/bin/golangci-lint
# The backup is tested against a real S3 server. Without micromamba, that one test needs a `weed` on the PATH.
S3_SERVER := $(if $(shell command -v micromamba),bin/seaweedfs/bin/weed)
PROMTOOL := $(or $(shell command -v promtool),bin/promtool)
WEB := router/console/web
# Needed only to test or change the pages. Their build is committed.
NPM := REDOCLY_TELEMETRY=off REDOCLY_SUPPRESS_UPDATE_NOTICE=true npm --prefix $(WEB) --silent
PACKAGES := $(WEB)/node_modules/.package-lock.json

.PHONY: build tools demo test test-go test-pages race chaos planted lint generate install dist alerts

build:
	go build -ldflags '$(STAMP)' -o bin/tiffin ./cmd/tiffin

# Fetches all that the tests and the linters need, so that they can then run side by side.
tools: $(S3_SERVER) $(LINTER) $(PROMTOOL) $(PACKAGES)
	$(WEB)/test/need.sh browser

demo: build
	bin/tiffin demo

test: test-go test-pages

test-go: $(S3_SERVER)
	PATH="$$PATH:$(CURDIR)/bin/seaweedfs/bin" go test -vet=off ./...

test-pages: build $(PACKAGES)
	$(WEB)/test/need.sh browser
	$(NPM) test

# A second compilation and slower tests would take CI past its 15 minutes, so run this before a change to concurrent code.
race:
	go test -race -vet=off ./...

chaos: build
	bin/tiffin chaos --duration 60s

# Builds each bug of cmd/internal/lab/chaos/planted*_test.go, and sees a chaos run catch it.
planted:
	go test ./cmd/internal/lab/chaos -run PlantedBugs -plant -v -timeout 90m

# The linter's cache holds absolute paths. Shared with another checkout it would report that one's files, and
# lose every exclusion once they are gone.
lint: $(LINTER) $(PACKAGES)
	$(NPM) run lint
	go vet ./...
	GOLANGCI_LINT_CACHE="$(CURDIR)/bin/lint-cache" $(LINTER) run

# The codecs, the OpenAPI file and the pages' build are committed, so building needs no Node.js.
generate: $(PACKAGES)
	go generate ./...
	$(NPM) run build

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/tiffin "$(DESTDIR)$(PREFIX)/bin/tiffin"

# A package is named after its version, so git is asked even where GOFLAGS says not to.
dist:
	go build -buildvcs=auto -trimpath -ldflags '-s -w $(STAMP)' -o bin/release/tiffin ./cmd/tiffin
	MAINTAINER="$(MAINTAINER)" configs/debian/dist.sh bin/release/tiffin

# Checking the config checks its rules too.
alerts: $(PROMTOOL)
	$(PROMTOOL) check config configs/prometheus/prometheus.yml
	$(PROMTOOL) test rules configs/prometheus/alerts_test.yml

bin/promtool:
	configs/debian/promtool.sh $@

$(PACKAGES): $(WEB)/package-lock.json
	$(WEB)/test/need.sh node
	$(NPM) ci

bin/seaweedfs/bin/weed:
	micromamba create --quiet --yes --prefix "$(CURDIR)/bin/seaweedfs" --channel conda-forge seaweedfs

# Compiling the linter takes minutes, so a ready build is used where micromamba can fetch one.
$(LINTER):
ifneq ($(shell command -v micromamba),)
	micromamba create --quiet --yes --prefix "$(CURDIR)/bin/golangci-lint-$(LINTER_VERSION)" --channel conda-forge golangci-lint=$(LINTER_VERSION)
else
	GOFLAGS= GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINTER_VERSION)
endif
