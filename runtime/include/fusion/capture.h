// What a program that was compiled with `--capture` tells the runtime.
#pragma once

namespace fusion {

/// The statement's place and the spec's files, as JSON. Other programs do not define it.
[[gnu::weak]] extern const char capture_description[];

} // namespace fusion
