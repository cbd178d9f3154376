- dataset:
    id: LocalLLaMA/typed-extraction
    task_id: all
  value: 43.4
  notes: macro_family_exact in percent, 95% interval 42.7–44.1; rules:benchmark|version:2|gold:17ce5adb6b505931; Null for every field
