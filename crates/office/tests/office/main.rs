//! The office on both databases: its rules, and what the store promises beneath them.

mod auditing;
mod backups;
mod crashes;
mod daily_work;
mod damage;
mod days;
mod erasing;
mod files;
mod fraud;
mod migration;
mod postgres_server;
mod rules;
mod saving;
mod snapshots;
mod support;
mod world;
mod writes;
