//! Each light's picture with its verdict, and the same lights on a map of the dome.

use ratatui::Frame;
use ratatui::layout::{Constraint, Flex, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Block;

use super::{Phase, VisitScreen};
use crate::capture::{LightChoice, Step, gentle_lights};
use crate::rig::{Channel, Rig};
use crate::tui::widgets::dome_map::DomeMap;
use crate::tui::widgets::painter::{Painter, Picture};
use crate::tui::widgets::theme::{ACCENT, BAD, CAUTION, GOOD, QUIET, badge, panel};

impl VisitScreen {
    fn lights(&self, rig: &Rig) -> Vec<Channel> {
        let gentle = gentle_lights(rig);
        let used = |&channel: &Channel| match self.sitting.lights {
            _ if channel == rig.frontal().channel => true,
            LightChoice::Sweep => true,
            LightChoice::Gentle => gentle.iter().any(|(light, _)| *light == channel),
            LightChoice::Steady => false,
        };
        rig.lights
            .iter()
            .map(|light| light.channel)
            .filter(used)
            .collect()
    }

    /// A light's state: its style, one sign, and a word.
    fn verdict(&self, channel: Channel, rig: &Rig) -> (Style, char, &'static str) {
        let step = Step::Light(channel);
        let is_on = match self.phase {
            Phase::Capturing(Step::Exposure | Step::Repeat) => channel == rig.frontal().channel,
            Phase::Capturing(now) => now == step,
            _ => false,
        };
        match self.sitting.capture().map(|capture| capture.flaw_at(step)) {
            _ if is_on => (badge(ACCENT), '*', "lit"),
            Some(Some(flaw)) if flaw.refuses() => (BAD, '✗', flaw.name()),
            Some(Some(flaw)) => (CAUTION, '!', flaw.name()),
            Some(None) => (GOOD, '✓', "ok"),
            None if self.tiles.iter().any(|tile| tile.step == step) => (ACCENT, '·', "taken"),
            None => (Style::new(), ' ', ""),
        }
    }

    pub(super) fn draw_dome(&self, frame: &mut Frame, area: Rect, rig: &Rig) {
        let used = self.lights(rig);
        let labels = rig
            .lights
            .iter()
            .zip(rig.directions())
            .map(|(light, direction)| {
                let label = match self.verdict(light.channel, rig) {
                    _ if !used.contains(&light.channel) => {
                        Span::styled(light.channel.to_string(), QUIET)
                    }
                    (style, ' ', _) => Span::styled(light.channel.to_string(), style),
                    (style, sign, _) => Span::styled(format!("{}{sign}", light.channel), style),
                };
                (direction, label)
            });
        let block = panel("Dome");
        frame.render_widget(DomeMap(labels.collect()), block.inner(area));
        frame.render_widget(block, area);
    }

    pub(super) fn draw_thumbnails(
        &self,
        frame: &mut Frame,
        area: Rect,
        painter: &mut Painter,
        rig: &Rig,
    ) {
        let lights = self.lights(rig);
        for (channel, cell) in lights.iter().copied().zip(grid(area, lights.len() as u16)) {
            let [picture, caption] = cell.layout(&Layout::vertical([
                Constraint::Fill(1),
                Constraint::Length(1),
            ]));
            match self
                .tiles
                .iter()
                .find(|tile| tile.step == Step::Light(channel))
            {
                Some(tile) => {
                    painter.paint(&Picture::new(&tile.thumbnail), picture, frame.buffer_mut())
                }
                None => frame.render_widget(Block::bordered().border_style(QUIET), picture),
            }
            let (style, sign, word) = self.verdict(channel, rig);
            frame.render_widget(
                Line::from(Span::styled(format!("{channel}{sign} {word}"), style)).centered(),
                caption,
            );
        }
    }
}

/// Cells for a picture and a caption each, in as many columns as make the pictures largest.
fn grid(area: Rect, count: u16) -> Vec<Rect> {
    // A thumbnail is seven columns for every four rows.
    let picture_rows = |columns: u16| {
        let by_width = ((area.width + 1) / columns).saturating_sub(1) * 4 / 7;
        by_width.min((area.height / count.div_ceil(columns)).saturating_sub(1))
    };
    let columns = (1..=count)
        .rev()
        .max_by_key(|&columns| picture_rows(columns))
        .unwrap_or(1);
    let height = picture_rows(columns);
    let width = ((height * 7 + 2) / 4).max(9).min(area.width / columns);
    let gap = (area.width - width * columns).div_ceil(columns + 1);
    let spread = |length, count| vec![Constraint::Length(length); usize::from(count)];
    let rows =
        Layout::vertical(spread(height + 1, count.div_ceil(columns))).flex(Flex::SpaceAround);
    let cells = Layout::horizontal(spread(width, columns))
        .flex(Flex::Center)
        .spacing(gap);
    rows.split(area)
        .iter()
        .flat_map(|&row| cells.split(row).to_vec())
        .collect()
}
