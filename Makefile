# Each target does its own set-up. "make help" lists them.
GO ?= go
LINT_VERSION := 2.15.0
# The Go samples. Each is built in its own folder, which can then be installed.
GO_SAMPLES := $(patsubst %/main.go,%,$(wildcard samples/*/main.go))

.PHONY: help run build cli app samples test lint cross e2e-gui e2e-guests screenshots clean

help: ## List the targets
	@grep -hE '^[a-z0-9-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 14

run: cli samples ## Open the app; with no display, play its story in the terminal
	@sh scripts/run.sh

build: cli app ## Put the three programs in bin/

cli: ## Build tenter and tenter-relay, which need only Go
	CGO_ENABLED=0 $(GO) build -ldflags='-s -w' -o bin/ ./cmd/...

app: ## Build the desktop app
	@sh scripts/need.sh window
	$(GO) build -ldflags='-s -w' -o bin/tenterhook .

# Where no C toolchain can be installed, the app still runs with the other samples.
samples: cli ## Build each sample's module
	@for dir in $(GO_SAMPLES); do bin/tenter build $$dir || exit 1; done
	@if sh scripts/need.sh c; then bin/tenter build samples/secrets; else echo "samples/secrets is left unbuilt"; fi

# The ci tag gives Fyne its headless driver, so no display or X header is needed.
test: ## Run the tests
	@sh scripts/need.sh test
	$(GO) test -tags ci ./...
	$(GO) test -race ./internal/server ./engine

lint: ## Run gofmt, go vet and golangci-lint
	@unformatted=$$(gofmt -l $$(git ls-files -co --exclude-standard '*.go')); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	$(GO) vet -tags ci ./...
	@sh scripts/golangci-lint.sh $(LINT_VERSION) run ./...

cross: ## Build and vet the command-line programs for macOS and Windows
	@for target in darwin/amd64 darwin/arm64 windows/amd64 windows/arm64; do \
		echo "checking $$target"; \
		export CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/}; \
		$(GO) build ./cmd/... && $(GO) vet $$($(GO) list -deps ./cmd/... | grep tenterhook/tenterhook) || exit 1; \
	done

e2e-gui: build samples ## Drive the real window under Xvfb
	@sh scripts/need.sh xvfb
	bash scripts/e2e-gui.sh

e2e-guests: ## Take every language and event from "tenter new" to a dispatch
	@sh scripts/need.sh c
	@sh scripts/need.sh rust
	$(GO) test -count=1 -timeout 30m ./internal/author -guests

screenshots: build samples ## Remake the pictures in docs/images
	@sh scripts/need.sh xvfb
	bash scripts/screenshots.sh

clean: ## Delete what was built
	rm -rf bin dist .tools samples/*/*.wasm
